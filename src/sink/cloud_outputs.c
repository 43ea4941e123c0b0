#include "sink/cloud_outputs.h"

#include "base/file.h"
#include "cloud/sampling.h"

bool cloud_take_sample(Cloud *cloud, const OutputChoices *choices, const char *name, Bytes *storage,
                       Notes *notes, Error *error)
{
    size_t count = (size_t)choices->sample;
    if (count == 0 || cloud->point_count == 0)
        return true;
    if (cloud->point_count < count)
        notes_add(notes, NOTE_WARNING_ONCE,
                  "%s has only %zu points, so some repeat to make up --sample %zu",
                  *name ? file_label(name) : "the merge", cloud->point_count, count);
    return sampling_draw(cloud, count, sampling_seed(choices->seed, path_name(name)), storage,
                         error);
}

bool cloud_outputs_open(CloudOutputs *outputs, const Sink *sink, const char *path,
                        const CloudStyle *style, Error *error)
{
    /* Without normals a cloud looks flat in MeshLab. */
    CloudStyle viewable = {.format = &ply_format,
                           .normals = true,
                           .labels = style->labels,
                           .mesh = style->mesh || sink->choices->fusion.is_on};
    const char *copy = sink->viewer_copy, *preview = sink->choices->preview;
    *outputs = (CloudOutputs){.to = {path, copy, preview}, .look = &sink->choices->picture};
    return (!path || writer_open(&outputs->file, path, style, sink->temp_files, error)) &&
           (!copy || writer_open(&outputs->copy, copy, &viewable, sink->temp_files, error)) &&
           (!preview || output_open(&outputs->picture, preview, sink->temp_files, error));
}

static bool begin(CloudOutputs *outputs, const Cloud *cloud, bool whole,
                  const Provenance *provenance, Error *error)
{
    outputs->has_begun = true;
    return (!outputs->to.file || writer_begin(&outputs->file, cloud, whole, provenance, error)) &&
           (!outputs->to.viewer_copy ||
            writer_begin_for_viewer(&outputs->copy, cloud, &provenance->upright, error));
}

bool cloud_outputs_add(CloudOutputs *outputs, const Cloud *cloud, bool whole,
                       const Provenance *provenance, Error *error)
{
    return (outputs->has_begun || begin(outputs, cloud, whole, provenance, error)) &&
           (!outputs->to.file || writer_add(&outputs->file, cloud, error)) &&
           (!outputs->to.viewer_copy || writer_add(&outputs->copy, cloud, error)) &&
           (!outputs->to.preview || sample_add(&outputs->sample, cloud, error));
}

static bool write_preview(CloudOutputs *outputs, const Provenance *provenance, DeviceQueue *queue,
                          Error *error)
{
    Bytes png = {0};
    bool ok = preview_draw(queue, &outputs->sample, provenance, outputs->look, &png, error) &&
              output_write(&outputs->picture, png.data, png.size, error);
    bytes_free(&png);
    return ok;
}

bool cloud_outputs_commit(CloudOutputs *outputs, const Provenance *provenance, DeviceQueue *queue,
                          Error *error)
{
    bool are_written =
        (!outputs->to.file || writer_finish(&outputs->file, provenance, error)) &&
        (!outputs->to.viewer_copy || writer_finish(&outputs->copy, provenance, error)) &&
        (!outputs->to.preview || write_preview(outputs, provenance, queue, error));
    return are_written && (!outputs->to.file || writer_commit(&outputs->file, error)) &&
           (!outputs->to.viewer_copy || writer_commit(&outputs->copy, error)) &&
           (!outputs->to.preview || output_commit(&outputs->picture, error));
}

/* As --crop takes them, so that they can be copied and narrowed. */
static void tell_of_bounds(const Cloud *cloud, Notes *notes)
{
    Bounds box = {0};
    for (size_t i = 0; i < cloud->point_count; i++) {
        float position[3];
        memcpy(position, cloud_position(cloud, i), sizeof position);
        bounds_add(&box, i == 0, position);
    }
    notes_add(notes, NOTE_DETAIL, "the scene spans --crop %.3f,%.3f,%.3f,%.3f,%.3f,%.3f",
              box.least[0], box.most[0], box.least[1], box.most[1], box.least[2], box.most[2]);
}

bool cloud_outputs_finish(CloudOutputs *outputs, const Sink *sink, const Cloud *whole,
                          Totals *totals, DeviceQueue *queue, Error *error)
{
    Cloud cloud = *whole;
    Bytes sampled = {0};
    if (sink->choices->tells_bounds)
        tell_of_bounds(whole, sink->notes);
    bool ok = cloud_take_sample(&cloud, sink->choices, "", &sampled, sink->notes, error) &&
              cloud_outputs_add(outputs, &cloud, true, &totals->provenance, error) &&
              cloud_outputs_commit(outputs, &totals->provenance, queue, error);
    totals->points = cloud.point_count;
    bytes_free(&sampled);
    return ok;
}

void cloud_outputs_close(CloudOutputs *outputs)
{
    writer_close(&outputs->file);
    writer_close(&outputs->copy);
    output_close(&outputs->picture);
    sample_free(&outputs->sample);
}
