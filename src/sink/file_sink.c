#include "sink/file_sink.h"

#include <unistd.h>

#include "sink/cloud_outputs.h"

bool file_sink_open(Sink *sink, Error *error)
{
    const OutputChoices *choices = sink->choices;
    return !choices->is_batch || !choices->path || path_make_folders(choices->path, 0777, error);
}

/* In a batch, a bad output fails only its frame, unless the folder for all outputs is at fault. */
static void classify_batch_failure(const Sink *sink, const Frame *frame, Error *error)
{
    if (error->kind == ERROR_CLOSED_PIPE)
        error->kind = ERROR_INPUT;
    if (!frame->info.is_output_listed && access(sink->choices->path, W_OK) != 0)
        error->kind = ERROR_FATAL;
}

bool file_sink_add(Sink *sink, Frame *frame, Error *error)
{
    const char *path = frame->info.output;
    /* A list's third column, and a tree, may lead into folders that do not exist yet. */
    if (frame->info.is_output_listed || frame->info.recording) {
        Path folder = path_folder(path);
        if (!path_make_folders(folder.text, 0777, error))
            return error_prefix(error, "%s: ", path);
    }
    if (!cloud_take_sample(&frame->cloud, sink->choices, frame->info.depth.name, &frame->sampled,
                           &frame->notes, error))
        return false;
    CloudOutputs outputs;
    bool ok = cloud_outputs_open(&outputs, sink, path, &frame->style, error) &&
              cloud_outputs_add(&outputs, &frame->cloud, true, &frame->provenance, error) &&
              cloud_outputs_commit(&outputs, &frame->provenance, frame->device.queue, error);
    cloud_outputs_close(&outputs);
    if (!ok && sink->choices->is_batch)
        classify_batch_failure(sink, frame, error);
    return ok;
}

const SinkKind file_sink = {
    .open = file_sink_open, .fetch = sink_fetch_cloud, .add = file_sink_add};
