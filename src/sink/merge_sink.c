/* --merge: the frames' clouds, one after another in one file. Its state is a CloudOutputs. */
#include "sink/cloud_outputs.h"

static bool accepts(const OutputChoices *choices)
{
    return choices->merge;
}

static bool open_merge(Sink *sink, Error *error)
{
    return cloud_outputs_open(sink->state, sink, sink->choices->path, &sink->choices->path_style,
                              error);
}

static bool add(Sink *sink, Frame *frame, Error *error)
{
    if (cloud_outputs_add(sink->state, &frame->cloud, false, &frame->provenance, error))
        return true;
    /* The file may hold part of this frame, so no other can follow. */
    error->kind = error->kind == ERROR_INPUT ? ERROR_FATAL : error->kind;
    return false;
}

static bool finish(Sink *sink, Totals *totals, DeviceQueue *queue, Error *error)
{
    return cloud_outputs_commit(sink->state, &totals->provenance, queue, error);
}

static void close_merge(Sink *sink)
{
    cloud_outputs_close(sink->state);
}

const SinkKind merge_sink = {.accepts = accepts,
                             .state_size = sizeof(CloudOutputs),
                             .adds_in_order = true,
                             .open = open_merge,
                             .fetch = sink_fetch_cloud,
                             .add = add,
                             .finish = finish,
                             .close = close_merge};
