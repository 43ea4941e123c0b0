#include "sink/cloud_outputs.h"

#include "view/preview.h"

bool delivery_open(Delivery *delivery, Destinations to, const CloudStyle *style, Litter *litter,
                   Error *error)
{
    /* Without normals a cloud looks flat in MeshLab. */
    CloudStyle viewable = {.format = FORMAT_PLY, .normals = true, .mesh = style->mesh};
    *delivery = (Delivery){.to = to};
    return (!to.file || writer_open(&delivery->file, to.file, style, litter, error)) &&
           (!to.viewer_copy ||
            writer_open(&delivery->copy, to.viewer_copy, &viewable, litter, error)) &&
           (!to.preview || output_open(&delivery->picture, to.preview, litter, error));
}

static bool begin(Delivery *delivery, const Cloud *cloud, bool whole, const Stamp *stamp,
                  Error *error)
{
    delivery->has_begun = true;
    return (!delivery->to.file || writer_begin(&delivery->file, cloud, whole, stamp, error)) &&
           (!delivery->to.viewer_copy ||
            writer_begin_for_viewer(&delivery->copy, cloud, &stamp->upright, error));
}

bool delivery_add(Delivery *delivery, const Cloud *cloud, bool whole, const Stamp *stamp,
                  Error *error)
{
    const Destinations *to = &delivery->to;
    return (delivery->has_begun || begin(delivery, cloud, whole, stamp, error)) &&
           (!to->file || writer_add(&delivery->file, cloud, error)) &&
           (!to->viewer_copy || writer_add(&delivery->copy, cloud, error)) &&
           (!to->preview || sketch_add(&delivery->sketch, cloud, error));
}

static bool commit_preview(Delivery *delivery, const Transform *upright, Lane *lane, Error *error)
{
    Bytes png = {0};
    bool ok = preview_draw(lane, &delivery->sketch, upright, &png, error) &&
              output_write(&delivery->picture, png.data, png.size, error) &&
              output_commit(&delivery->picture, error);
    bytes_free(&png);
    return ok;
}

bool delivery_commit(Delivery *delivery, const Stamp *stamp, Lane *lane, Error *error)
{
    const Destinations *to = &delivery->to;
    return (!to->file || writer_commit(&delivery->file, stamp, error)) &&
           (!to->viewer_copy || writer_commit(&delivery->copy, stamp, error)) &&
           (!to->preview || commit_preview(delivery, &stamp->upright, lane, error));
}

void delivery_close(Delivery *delivery)
{
    writer_close(&delivery->file);
    writer_close(&delivery->copy);
    output_close(&delivery->picture);
    sketch_free(&delivery->sketch);
}
