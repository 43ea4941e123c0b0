#include "track/movers.h"

void movers_remove(const Readings *readings, const Pyramid *own, const Pyramid *model,
                   const Fit *fit, DeviceBuffer *marks)
{
    DeviceQueue *queue = readings->frame->queue;
    ViewPair pair = {own->finest, model->finest, .depth = (float)fit->depth};
    Transform to_model = transform_inverse(&fit->motion);
    transform_to_floats(&fit->motion, pair.to_frame);
    transform_to_floats(&to_model, pair.to_model);
    ProgramSpec program = {0};
    readings_describe(readings->frame, &program);
    program_add_file(&program, "track/state");
    program_add_file(&program, "track/movers");
    cl_float voxel_size = (cl_float)readings->voxel_size;
    Grid grid = grid_per_pixel((size_t)own->finest.width, (size_t)own->finest.height);
    const KernelArg *both =
        ARGS(BUFFER(own->buffer), BUFFER(model->buffer), ARG(pair),
             BUFFER(buffer_fill(queue, marks, 1 + TILES(grid.size[0]) * TILES(grid.size[1]), 0)));
    queue_launch(queue, &program, "findMovers", grid, both);
    queue_launch_with(
        queue, &program, "removeMovers", grid, both,
        ARGS(ARG(readings->view), ARG(voxel_size), ARG(own->side), BUFFER(&readings->readings)));
}
