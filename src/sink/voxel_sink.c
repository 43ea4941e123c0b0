/* --voxel: one mean point for each occupied cell, of each frame or of a whole merge. */
#include <stdlib.h>

#include "scene/voxel_cache.h"
#include "sink/cloud_outputs.h"
#include "sink/file_sink.h"

/* For one frame in flight. Its parts are made on first use. */
typedef struct {
    VoxelCache *cache;
    VoxelGrid *grid; /* without a merge */
    Bytes means;
} Slot;

typedef struct {
    Slot *slots;
    /* For a merge. The sums do not depend on order, so all threads add to one grid at once. */
    VoxelGrid *grid;
    CloudOutputs outputs;
} State;

static bool accepts(const OutputChoices *choices)
{
    return choices->voxel > 0;
}

static bool open_voxels(Sink *sink, Error *error)
{
    State *state = sink->state;
    if (!(state->slots = calloc((size_t)sink->slots, sizeof *state->slots)))
        return fail_memory(error);
    if (!sink->choices->merge)
        return file_sink_open(sink, error);
    state->grid = voxel_grid_create(sink->choices->voxel);
    return (state->grid || fail_memory(error)) &&
           cloud_outputs_open(&state->outputs, sink, sink->choices->path,
                              &sink->choices->path_style, error);
}

/* The device only rotates. The grid adds the translation in double precision. */
static bool fetch(Sink *sink, Frame *frame, Error *error)
{
    Transform rotation = frame->to_output;
    for (int row = 0; row < 3; row++)
        rotation.m[row][3] = 0;
    RecordLayout layout = sink_layout(sink, &frame->style, frame->info.color.name);
    return frame_download(frame, &rotation, layout, error);
}

static bool add_to_grid(const Sink *sink, VoxelGrid *grid, Slot *slot, Frame *frame, Error *error)
{
    const Transform *pose = &frame->to_output;
    const double origin[3] = {pose->m[0][3], pose->m[1][3], pose->m[2][3]};
    if (!slot->cache)
        slot->cache = voxel_cache_create();
    if (!grid || !slot->cache)
        return fail_memory(error);
    double reach = frame->counts.farthest * camera_longest_ray(&frame->rig.depth);
    if (!voxel_can_hold(sink->choices->voxel, &frame->cloud, origin, reach))
        return fail(error,
                    "%s: a point lies 2^31 cells from the origin; cut it off with --max-depth, or "
                    "raise --voxel",
                    frame->depth.label);
    bool ok = voxel_add(grid, slot->cache, &frame->cloud, origin, error);
    frame_end_step(frame, "voxels");
    return ok;
}

/* Replaces the frame's cloud with the means of its cells. */
static bool thin_frame(const Sink *sink, Slot *slot, Frame *frame, Error *error)
{
    if (!slot->grid)
        slot->grid = voxel_grid_create(sink->choices->voxel);
    if (add_to_grid(sink, slot->grid, slot, frame, error) &&
        voxel_collect(slot->grid, frame->cloud.layout, &slot->means, &frame->cloud, error))
        return true;
    voxel_grid_destroy(slot->grid); /* it may hold part of this frame */
    slot->grid = NULL;
    return false;
}

static bool add(Sink *sink, Frame *frame, Error *error)
{
    State *state = sink->state;
    Slot *slot = &state->slots[frame->slot];
    if (sink->choices->merge)
        return add_to_grid(sink, state->grid, slot, frame, error);
    return thin_frame(sink, slot, frame, error) && file_sink_add(sink, frame, error);
}

static bool finish(Sink *sink, Totals *totals, DeviceQueue *queue, Error *error)
{
    State *state = sink->state;
    Cloud cloud;
    RecordLayout layout = sink_layout(sink, &sink->choices->path_style, totals->has_color);
    if (!voxel_collect(state->grid, layout, &state->slots->means, &cloud, error))
        return false;
    totals->points = cloud.point_count;
    return cloud_outputs_add(&state->outputs, &cloud, true, &totals->provenance, error) &&
           cloud_outputs_commit(&state->outputs, &totals->provenance, queue, error);
}

static void close_voxels(Sink *sink)
{
    State *state = sink->state;
    for (int i = 0; state->slots && i < sink->slots; i++) {
        voxel_cache_destroy(state->slots[i].cache);
        voxel_grid_destroy(state->slots[i].grid);
        bytes_free(&state->slots[i].means);
    }
    free(state->slots);
    voxel_grid_destroy(state->grid);
    cloud_outputs_close(&state->outputs);
}

const SinkKind voxel_sink = {.accepts = accepts,
                             .state_size = sizeof(State),
                             .open = open_voxels,
                             .fetch = fetch,
                             .add = add,
                             .finish = finish,
                             .close = close_voxels};
