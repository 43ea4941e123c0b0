/* The staged pipeline: a kernel a step, with a whole image between each two. */
#include "frame/pipeline.h"

static const ProgramSpec depth_program = {.files = "frame/depth"},
                         edges_program = {.files = "frame/edges"},
                         smooth_program = {.files = "frame/smooth"},
                         points_program = {.files = "frame/points"},
                         normals_program = {.files = "frame/normals"};

static cl_mem image_of(const Pass *pass, BufferId id, size_t bytes_a_pixel)
{
    return queue_buffer(pass->queue, id, pass->pixels * bytes_a_pixel);
}

/* Gives the stages a fresh depth image, for a filter to fill from the one it returns. */
static cl_mem swap_depth(const Pass *pass, Stages *stages)
{
    cl_mem previous = stages->depth;
    stages->depth_id = stages->depth_id == BUFFER_DEPTH ? BUFFER_SPARE_DEPTH : BUFFER_DEPTH;
    stages->depth = image_of(pass, stages->depth_id, sizeof(cl_float));
    return previous;
}

static void make_depth(const Pass *pass, Stages *stages)
{
    const Processing *processing = pass->conversion->processing;
    bool floats = pass->conversion->depth->type == SAMPLE_F32;
    stages->metres = image_of(pass, BUFFER_METRES, sizeof(cl_float));
    stages->statuses = image_of(pass, BUFFER_STATUSES, sizeof(cl_uchar));
    swap_depth(pass, stages);
    queue_launch(pass->queue, &depth_program, floats ? "depth_Float2Float" : "depth_Ushort2Float",
                 pass->grid, ARGS(ARG(pass->raw_depth), ARG(stages->metres), ARG(pass->frame)));
    queue_launch(pass->queue, &depth_program, "selectDepth", pass->grid,
                 ARGS(ARG(stages->metres), ARG(pass->mask), ARG(pass->rays), ARG(stages->depth),
                      ARG(stages->statuses), ARG(pass->frame)));

    if (processing->edge_filter > 0) {
        float jump = jump_of(&pass->conversion->rig->depth, processing->edge_filter);
        cl_mem raw = swap_depth(pass, stages);
        queue_launch(
            pass->queue, &edges_program, "filterEdges", pass->grid,
            ARGS(ARG(raw), ARG(stages->depth), ARG(stages->statuses), ARG(jump), ARG(pass->frame)));
    }
    if (processing->smooth_radius > 0) {
        cl_mem rough = swap_depth(pass, stages);
        queue_launch(
            pass->queue, &smooth_program, "smoothDepth", pass->grid,
            ARGS(ARG(rough), ARG(stages->depth), ARG(processing->smooth_radius), ARG(pass->frame)));
    }
}

static void make_colored_points(const Pass *pass, Stages *stages)
{
    const cl_int normalize = 0; /* rgbNorm has done it, before the uncoloured were painted */
    size_t frames = (size_t)pass->conversion->slot + 1;
    cl_mem points = image_of(pass, BUFFER_POINTS_8D, sizeof(cl_float8));
    stages->geometry = image_of(pass, BUFFER_GEOMETRY, frames * sizeof(cl_float4));
    stages->rgba = image_of(pass, BUFFER_RGBA, frames * sizeof(cl_float4));
    stages->offset = (cl_uint)((frames - 1) * pass->pixels);
    queue_launch(pass->queue, &points_program, "rgbdTo8D", pass->grid,
                 ARGS(ARG(stages->depth), ARG(pass->rays), ARG(stages->red), ARG(stages->green),
                      ARG(stages->blue), ARG(points), ARG(pass->frame), ARG(normalize)));
    queue_launch(pass->queue, &points_program, "splitPC8D", pass->grid,
                 ARGS(ARG(points), ARG(stages->geometry), ARG(stages->rgba), ARG(stages->offset),
                      ARG(pass->frame.width)));
}

static void make_normals(const Pass *pass, Stages *stages)
{
    cl_mem rows = image_of(pass, BUFFER_ROW_FITS, sizeof(cl_float4));
    stages->normals = image_of(pass, BUFFER_NORMALS, sizeof(cl_float4));
    queue_launch(pass->queue, &normals_program, "fitRows", pass->grid,
                 ARGS(ARG(stages->depth), ARG(rows), ARG(pass->frame)));
    queue_launch(pass->queue, &normals_program, "fitNormals", pass->grid,
                 ARGS(ARG(stages->depth), ARG(rows), ARG(pass->rays), ARG(stages->normals),
                      ARG(pass->frame)));
}

Stages run_stages(const Pass *pass)
{
    const Conversion *conversion = pass->conversion;
    Stages stages = {0};
    make_depth(pass, &stages);
    if (!conversion->color || conversion->rig->color_source == COLOR_SECOND_CAMERA ||
        conversion->dump_folder) {
        stages.geometry = stages.xyzw = image_of(pass, BUFFER_XYZW, sizeof(cl_float4));
        queue_launch(pass->queue, &points_program, "depthTo3D", pass->grid,
                     ARGS(ARG(stages.depth), ARG(pass->rays), ARG(stages.xyzw), ARG(pass->frame)));
    }
    if (conversion->color) {
        make_color_planes(pass, &stages);
        make_colored_points(pass, &stages);
    }
    if (conversion->layout.attributes[ATTRIBUTE_NORMAL].type)
        make_normals(pass, &stages);
    return stages;
}
