/* --merge: the frames' clouds, one after another in one file. */
#include "cloud/sampling.h"
#include "sink/cloud_outputs.h"

typedef struct {
    CloudOutputs outputs;
    Reservoir sample; /* under --sample, the points wait here */
} State;

static bool accepts(const OutputChoices *choices)
{
    return choices->merge;
}

static bool open_merge(Sink *sink, Error *error)
{
    State *state = sink->state;
    const OutputChoices *choices = sink->choices;
    state->sample = (Reservoir){(size_t)choices->sample, sampling_seed(choices->seed, "")};
    return cloud_outputs_open(&state->outputs, sink, choices->path, &choices->path_style, error);
}

static bool add(Sink *sink, Frame *frame, Error *error)
{
    State *state = sink->state;
    if (sink->choices->sample
            ? reservoir_add(&state->sample, &frame->cloud, error)
            : cloud_outputs_add(&state->outputs, &frame->cloud, false, &frame->provenance, error))
        return true;
    /* The file may hold part of this frame, so no other can follow. */
    error->kind = error->kind == ERROR_INPUT ? ERROR_FATAL : error->kind;
    return false;
}

static bool finish(Sink *sink, Totals *totals, DeviceQueue *queue, Error *error)
{
    State *state = sink->state;
    return sink->choices->sample
               ? cloud_outputs_finish(&state->outputs, sink, &state->sample.cloud, totals, queue,
                                      error)
               : cloud_outputs_commit(&state->outputs, &totals->provenance, queue, error);
}

static void close_merge(Sink *sink)
{
    State *state = sink->state;
    cloud_outputs_close(&state->outputs);
    reservoir_free(&state->sample);
}

const SinkKind merge_sink = {.accepts = accepts,
                             .state_size = sizeof(State),
                             .adds_in_order = true,
                             .open = open_merge,
                             .fetch = sink_fetch_cloud,
                             .add = add,
                             .finish = finish,
                             .close = close_merge};
