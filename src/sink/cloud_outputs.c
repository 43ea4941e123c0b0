#include "sink/cloud_outputs.h"

bool cloud_outputs_open(CloudOutputs *outputs, const OutputChoices *choices, const char *path,
                        const CloudStyle *style, const char *viewer_copy, TempFiles *temp_files,
                        Error *error)
{
    bool has_faces = style->mesh || choices->fusion.is_on;
    *outputs = (CloudOutputs){.look = &choices->picture};
    return (!path || writer_open(&outputs->file, path, style, temp_files, error)) &&
           (!viewer_copy || writer_open_for_viewer(&outputs->copy, viewer_copy, style->labels,
                                                   has_faces, temp_files, error)) &&
           (!choices->preview ||
            output_open(&outputs->picture, choices->preview, temp_files, error));
}

static bool add_to_preview(CloudOutputs *outputs, const Cloud *part, Error *error)
{
    return outputs->picture.state == OUTPUT_CLOSED || sample_add(&outputs->sample, part, error);
}

/* The preview is the last output, so all are finished once it is. */
static bool finish_preview(CloudOutputs *outputs, const Provenance *provenance, DeviceQueue *queue,
                           Error *error)
{
    Bytes png = {0};
    outputs->is_finished =
        outputs->picture.state == OUTPUT_CLOSED ||
        (preview_draw(queue, &outputs->sample, provenance, outputs->look, &png, error) &&
         output_write(&outputs->picture, png.data, png.size, error));
    bytes_free(&png);
    return outputs->is_finished;
}

bool cloud_outputs_add(CloudOutputs *outputs, const Cloud *part, bool is_whole,
                       const Provenance *provenance, Error *error)
{
    return writer_add(&outputs->file, part, is_whole, provenance, error) &&
           writer_add(&outputs->copy, part, is_whole, provenance, error) &&
           add_to_preview(outputs, part, error);
}

bool cloud_outputs_finish(CloudOutputs *outputs, const Provenance *provenance, DeviceQueue *queue,
                          Error *error)
{
    return writer_finish(&outputs->file, provenance, error) &&
           writer_finish(&outputs->copy, provenance, error) &&
           finish_preview(outputs, provenance, queue, error);
}

bool cloud_outputs_commit(CloudOutputs *outputs, Output *poses, Error *error)
{
    Output *all[] = {poses,
                     &outputs->picture,
                     &outputs->copy.sides[SIDE_IMAGE],
                     &outputs->copy.file,
                     &outputs->file.sides[SIDE_IMAGE],
                     &outputs->file.sides[SIDE_MATERIAL],
                     &outputs->file.file};
    return output_commit_together(all, outputs->is_finished ? COUNT_OF(all) : 1, error);
}

void cloud_outputs_close(CloudOutputs *outputs)
{
    writer_close(&outputs->file);
    writer_close(&outputs->copy);
    output_close(&outputs->picture);
    sample_free(&outputs->sample);
}
