/* --voxel: one mean point for each occupied cell, of each frame or of a whole merge. */

#include "frame/params.h"
#include "scene/voxel_grid.h"
#include "sink/write.h"

/* For one frame in flight. */
typedef struct {
    VoxelBatch batch;
    VoxelGrid grid; /* without a merge */
    Bytes means;
} Slot;

typedef struct {
    /* For a merge. The sums do not depend on order, so frames are added as they come. */
    VoxelGrid grid;
    Slot slots[];
} State;

static bool accepts(const OutputChoices *choices)
{
    return choices->voxel > 0;
}

static void open_voxels(Sink *sink)
{
    State *state = sink->state;
    RecordLayout layout = sink_layout(sink, &sink->choices->path_style, false);
    state->grid = voxel_grid_make(sink->choices->voxel, layout.attributes[ATTRIBUTE_NORMAL].type,
                                  layout.attributes[ATTRIBUTE_LABEL].type);
    for (int i = 0; i < sink->slots; i++)
        state->slots[i].grid =
            voxel_grid_make(state->grid.size, state->grid.has_normals, state->grid.has_labels);
}

/* A frame's pose, split: the pack kernels only rotate, and the grid adds `origin` in doubles. */
typedef struct {
    Transform rotation;
    double origin[3];
    PlacementParams placement;
    RecordLayout layout;
} Points;

static Points points_of(const VoxelGrid *grid, Frame *frame)
{
    Points points = {.rotation = frame->output_from_camera,
                     .layout = voxel_grid_layout(grid, frame_color(frame))};
    for (int row = 0; row < 3; row++) {
        points.origin[row] = points.rotation.m[row][3];
        points.rotation.m[row][3] = 0;
    }
    points.placement = placement_params(&frame->rgbd, &points.rotation);
    return points;
}

/* The points stay on the device. */
static bool fetch(Sink *sink, Frame *frame, Error *error)
{
    (void)sink;
    pack_count(&frame->pack.points, &frame->device, &frame->counts);
    return queue_finish(frame->device.queue, error);
}

/* Fails if a point lies beyond the grid. Points are downloaded only if the greatest depth might. */
static bool check_extent(const VoxelGrid *grid, const Points *points, Frame *frame, Error *error)
{
    int bits = voxel_grid_index_bits(grid);
    double extent = grid->size * (ldexp(1, bits) - 1);
    const double *origin = points->origin;
    double reach = frame->counts.farthest * camera_longest_ray(&frame->rgbd.depth);
    if (reach + fabs(origin[0]) + fabs(origin[1]) + fabs(origin[2]) < extent)
        return true;
    if (!frame_download(frame, &points->rotation, points->layout, error))
        return false;
    for (size_t i = 0; i < frame->cloud.point_count; i++) {
        Point point = cloud_point(&frame->cloud, i);
        for (int axis = 0; axis < 3; axis++)
            if (!(fabs(point.position[axis] + origin[axis]) < extent))
                return fail(error,
                            "%s: a point lies 2^%d cells from the origin; cut it off with "
                            "--max-depth, or raise --voxel",
                            frame->depth.label, bits);
    }
    return true;
}

static bool add_to_grid(VoxelGrid *grid, VoxelBatch *batch, Frame *frame, Error *error)
{
    Points points = points_of(grid, frame);
    PackInput input = pack_input(&frame->device, &points.placement, points.layout, NULL);
    bool ok = check_extent(grid, &points, frame, error) &&
              voxel_grid_add(grid, batch, frame->device.queue, &input, points.origin, error);
    frame_end_step(frame, "voxels");
    return ok;
}

static bool add(Sink *sink, Frame *frame, Error *error)
{
    State *state = sink->state;
    Slot *slot = &state->slots[frame->slot];
    if (sink->choices->product == PRODUCT_SCENE)
        return add_to_grid(&state->grid, &slot->batch, frame, error);
    RecordLayout layout = sink_layout(sink, &frame->style, frame_color(frame));
    return add_to_grid(&slot->grid, &slot->batch, frame, error) &&
           voxel_grid_collect(&slot->grid, frame->device.queue, layout, sink->choices->uncolored, 1,
                              &slot->means, &frame->cloud, error) &&
           sink_write_frame(sink, frame, error);
}

static bool finish(Sink *sink, Totals *totals, DeviceQueue *queue, Error *error)
{
    State *state = sink->state;
    Cloud cloud;
    RecordLayout layout = sink_layout(sink, &sink->choices->path_style, totals->has_color);
    if (!voxel_grid_collect(&state->grid, queue, layout, sink->choices->uncolored,
                            sink->is_private ? 1 : (size_t)sink->slots, &state->slots->means,
                            &cloud, error))
        return false;
    if (!sink->is_private)
        voxel_grid_free(&state->grid); /* the preview may need the room */
    return sink_write_scene(sink, &cloud, totals, queue, error);
}

static void close_voxels(Sink *sink)
{
    State *state = sink->state;
    for (int i = 0; i < sink->slots; i++) {
        voxel_batch_free(&state->slots[i].batch);
        voxel_grid_free(&state->slots[i].grid);
        bytes_free(&state->slots[i].means);
    }
    voxel_grid_free(&state->grid);
}

const SinkKind voxel_sink = {.accepts = accepts,
                             .state_size = sizeof(State),
                             .slot_size = sizeof(Slot),
                             .open = open_voxels,
                             .fetch = fetch,
                             .add = add,
                             .finish = finish,
                             .close = close_voxels};
