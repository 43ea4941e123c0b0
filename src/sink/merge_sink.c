/* --merge: the frames' clouds, one after another in one file. */
#include "cloud/sampling.h"
#include "sink/write.h"

/* The sink's state is a Reservoir, in which the points wait under --sample. */

static bool accepts(const OutputChoices *choices)
{
    return choices->product == PRODUCT_SCENE;
}

static void open_merge(Sink *sink)
{
    Reservoir *sample = sink->state;
    sample->capacity = (size_t)sink->choices->sample;
    sample->random = sampling_seed(sink->choices->seed, "");
    sample->seen = 0;
}

static bool add(Sink *sink, Frame *frame, Error *error)
{
    bool ok = sink->choices->sample ? reservoir_add(sink->state, &frame->cloud, error)
                                    : cloud_outputs_add(&sink->outputs, &frame->cloud, false,
                                                        &frame->provenance, error);
    if (!ok && error->kind == ERROR_INPUT)
        error->kind = ERROR_FATAL; /* the file may hold part of this frame, so none can follow */
    return ok;
}

static bool finish(Sink *sink, Totals *totals, DeviceQueue *queue, Error *error)
{
    const Reservoir *sample = sink->state;
    open_merge(sink); /* for the next scene, if there is one */
    if (sink->choices->sample)
        return sink_write_scene(sink, &sample->cloud, totals, queue, error);
    return cloud_outputs_finish(&sink->outputs, &totals->provenance, queue, error);
}

static void close_merge(Sink *sink)
{
    reservoir_free(sink->state);
}

const SinkKind merge_sink = {.accepts = accepts,
                             .state_size = sizeof(Reservoir),
                             .adds_in_order = true,
                             .open = open_merge,
                             .fetch = sink_fetch_cloud,
                             .add = add,
                             .finish = finish,
                             .close = close_merge};
