#include "track/pyramid.h"

#include <math.h>
#include <string.h>

const ProgramSpec view_program = {
    .files = {"track/levels", "track/statistics", "track/blend", "track/surfels", "track/changes"},
    .options = "-DLANES=VECTOR_WIDTH"};

ViewPair pyramid_pair(const Pyramid *frame, const Pyramid *model, const Transform *frame_from_model)
{
    ViewPair pair = {.frame = frame->finest, .model = model->finest};
    transform_to_floats(frame_from_model, pair.frame_from_model);
    return pair;
}

Residue residue_reversed(const Residue *residue, const Transform *model_from_frame)
{
    Residue reversed = *residue;
    reversed.gain = 1 / residue->gain;
    transform_apply(model_from_frame, residue->color_turn, 0, reversed.color_turn);
    for (int i = 0; i < 3; i++)
        reversed.color_turn[i] = -reversed.color_turn[i];
    return reversed;
}

void pyramid_downsample(const Pyramid *pyramid, DeviceQueue *queue)
{
    int rows = 0;
    for (int number = 1; number < PYRAMID_LEVELS; number++)
        rows += level_at(pyramid->finest, number).height;
    queue_launch(queue, &view_program, "downsampleLevels",
                 grid_in_lanes(queue, pyramid->finest.width / 2, rows * CHANNELS),
                 ARGS(ARG(pyramid->finest), BUFFER(pyramid->buffer)));
}

Pyramid pyramid_from_depth(const DepthMap *map, double noise, double pixels, bool takes_all_color,
                           DeviceBuffer *buffer)
{
    const ViewParams *view = &map->view;
    DeviceQueue *queue = map->queue;
    double wanted = round(sqrt((double)view->width * view->height / pixels));
    cl_int side = (cl_int)fmin(fmax(wanted, 1), fmin(view->width, view->height) / PYRAMID_SIDE_MIN);
    float scale = 1 / (float)side;
    Pyramid pyramid = {.buffer = buffer,
                       .finest = {.width = view->width / side,
                                  .height = view->height / side,
                                  .fx = view->fx * scale,
                                  .fy = view->fy * scale,
                                  .sharpness = (float)fmin(view->fx * scale,
                                                           1 / (PIXEL_WIDTH_MIN_DEVIATIONS *
                                                                fmin(noise, NOISE_MAX_FRACTION))),
                                  .cx = (view->cx + 0.5F) * scale - 0.5F,
                                  .cy = (view->cy + 0.5F) * scale - 0.5F},
                       .has_color = map->has_color};
    cl_float voxels_per_metre = (cl_float)(1 / map->voxel_size);
    cl_int all = takes_all_color;
    ProgramSpec program = depth_map_program(map, (ProgramSpec){.files = {"track/pyramid"}});
    buffer_reserve(queue, buffer, (size_t)pyramid_size(pyramid.finest) * sizeof(cl_float));
    queue_launch(queue, &program, "downsampleReadings",
                 grid_in_lanes(queue, pyramid.finest.width, pyramid.finest.height),
                 ARGS(BUFFER(&map->readings), BUFFER(&map->colors), ARG(*view),
                      ARG(voxels_per_metre), ARG(side), ARG(all), ARG(pyramid.finest),
                      BUFFER(buffer)));
    pyramid_downsample(&pyramid, queue);
    return pyramid;
}

FrameStatistics pyramid_statistics(const Pyramid *pyramid, DeviceQueue *queue,
                                   DeviceBuffer *scratch)
{
    buffer_fill(queue, scratch, sizeof(FrameStatistics) / sizeof(cl_uint), 0);
    queue_launch(queue, &view_program, "gatherStatistics",
                 grid_per_pixel((size_t)pyramid->finest.height, 1),
                 ARGS(BUFFER(pyramid->buffer), ARG(pyramid->finest), BUFFER(scratch)));
    const FrameStatistics *statistics = buffer_download(queue, scratch, sizeof *statistics);
    return statistics ? *statistics : (FrameStatistics){0};
}

Pyramid pyramid_copy(const Pyramid *pyramid, DeviceQueue *queue, DeviceBuffer *buffer, int start)
{
    Pyramid copy = *pyramid;
    copy.buffer = buffer;
    copy.finest.start = start;
    queue_launch(
        queue, &view_program, "copyLevel",
        grid_in_lanes(queue, copy.finest.width, copy.finest.height),
        ARGS(BUFFER(pyramid->buffer), ARG(pyramid->finest), BUFFER(buffer), ARG(copy.finest)));
    return copy;
}

void pyramid_blend(const Pyramid *model, const Pyramid *frame, const Transform *frame_from_model,
                   const Residue *residue, int views_max, DeviceQueue *queue)
{
    ViewPair pair = pyramid_pair(frame, model, frame_from_model);
    memcpy(pair.color_turn, residue->color_turn, sizeof pair.color_turn);
    cl_float confidence_max = (cl_float)views_max / FULL_CONFIDENCE_VIEWS;
    queue_launch(queue, &view_program, "blendView",
                 grid_in_lanes(queue, model->finest.width, model->finest.height),
                 ARGS(BUFFER(model->buffer), BUFFER(frame->buffer), ARG(pair), ARG(residue->gain),
                      ARG(confidence_max)));
}
