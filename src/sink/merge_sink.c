/* --merge: the frames' clouds, one after another in one file. */
#include "cloud/sampling.h"
#include "cloud/saved.h"
#include "sink/write.h"

/* The points wait in the first under --sample, and in the second under --faces. */
typedef struct {
    Reservoir sample;
    SavedCloud whole;
} State;

static bool accepts(const OutputChoices *choices)
{
    return choices->product == PRODUCT_SCENE;
}

static void open_merge(Sink *sink)
{
    State *state = sink->state;
    state->sample.capacity = (size_t)sink->choices->sample;
    state->sample.random = sampling_seed(sink->choices->seed, "");
    state->sample.seen = 0;
    state->whole.cloud = (Cloud){.layout = record_layout(false, TYPE_ABSENT, TYPE_ABSENT)};
}

static bool hold(State *state, const Cloud *part, Error *error)
{
    return state->sample.capacity
               ? reservoir_add(&state->sample, part, error)
               : saved_append(&state->whole, &(SavedCloud){.cloud = *part}, error);
}

static bool add(Sink *sink, Frame *frame, Error *error)
{
    bool ok =
        output_holds_scene(sink->choices)
            ? hold(sink->state, &frame->cloud, error)
            : cloud_outputs_add(&sink->outputs, &frame->cloud, false, &frame->provenance, error);
    if (!ok && error->kind == ERROR_INPUT)
        error->kind = ERROR_FATAL; /* the file may hold part of this frame, so none can follow */
    return ok;
}

static bool finish(Sink *sink, Totals *totals, DeviceQueue *queue, Error *error)
{
    const State *state = sink->state;
    Cloud held = sink->choices->sample ? state->sample.cloud : state->whole.cloud;
    open_merge(sink); /* for the next scene, if there is one */
    if (output_holds_scene(sink->choices))
        return sink_write_scene(sink, &held, totals, queue, error);
    return cloud_outputs_finish(&sink->outputs, &totals->provenance, queue, error);
}

static void close_merge(Sink *sink)
{
    State *state = sink->state;
    reservoir_free(&state->sample);
    saved_free(&state->whole);
}

const SinkKind merge_sink = {.accepts = accepts,
                             .state_size = sizeof(State),
                             .adds_in_order = true,
                             .open = open_merge,
                             .fetch = sink_fetch_cloud,
                             .add = add,
                             .finish = finish,
                             .close = close_merge};
