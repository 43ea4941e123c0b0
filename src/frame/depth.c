#include "frame/depth.h"

#include "base/hash.h"
#include "frame/params.h"

static const ProgramSpec depth_program = {.files = {"frame/depth"}};

static float edge_jump(const DeviceFrame *frame)
{
    return jump_of(&frame->rgbd->depth, frame->processing->edge_filter);
}

static float smoothing_radius(const DeviceFrame *frame)
{
    return (float)frame->processing->smooth_radius;
}

/*
 * The filters, in the order in which they run. Each kernel takes (depth in, depth out, statuses,
 * float setting, FrameParams). A setting of 0 turns the filter off.
 */
static const struct {
    ProgramSpec program;
    const char *kernel;
    float (*setting)(const DeviceFrame *frame);
} filters[] = {
    {{.files = {"frame/edges"}}, "filterEdges", edge_jump},
    {{.files = {"frame/smooth"}}, "smoothDepth", smoothing_radius},
};

/* The table is built for the first frame, and again only when the camera changes. */
void depth_build_rays(DepthStage *stage, DeviceFrame *frame)
{
    static const ProgramSpec program = {.files = {"frame/rays"}};
    const Camera *camera = &frame->rgbd->depth;
    if (camera_is_plain_pinhole(camera))
        return;
    struct {
        PinholeParams pinhole;
        LensParams lens;
        int width, height;
    } inputs = {frame->params.pinhole, lens_params(camera), frame->params.width,
                frame->params.height};
    uint64_t key = hash_bytes(0, &inputs, sizeof inputs);
    frame->rays = reserve_image(frame, &stage->rays, sizeof(cl_float2));
    if (buffer_holds(frame->rays, key))
        return;
    launch_per_pixel(
        frame, &program, "buildRays",
        ARGS(BUFFER(frame->rays), ARG(inputs.pinhole), ARG(inputs.lens), ARG(inputs.width)));
    buffer_set_key(frame->queue, frame->rays, key);
}

void depth_to_metres(DepthStage *stage, DeviceFrame *frame)
{
    frame->metres = reserve_image(frame, &stage->metres, sizeof(cl_float));
    launch_per_pixel(frame, &depth_program,
                     frame->depth_type == SAMPLE_F32 ? "depth_Float2Float" : "depth_Ushort2Float",
                     ARGS(BUFFER(frame->raw_depth), BUFFER(frame->metres), ARG(frame->params)));
    if (!frame->processing->radial_depth)
        return;
    ProgramSpec program = {.files = {"frame/radial"}};
    program_add_options(&program, "-DHAS_RAYS=%d", frame->rays != NULL);
    launch_per_pixel(frame, &program, "radialToDepth",
                     ARGS(BUFFER(frame->metres), BUFFER(frame->rays), ARG(frame->params)));
}

void depth_select(DepthStage *stage, DeviceFrame *frame)
{
    frame->statuses = reserve_image(frame, &stage->statuses, sizeof(cl_uchar));
    frame->depth = reserve_image(frame, &stage->depth[0], sizeof(cl_float));
    ProgramSpec program = {.files = {"frame/select"}};
    program_add_options(&program, "-DHAS_MASK=%d -DHAS_RAYS=%d", frame->mask != NULL,
                        frame->rays != NULL);
    launch_per_pixel(frame, &program, "selectDepth",
                     ARGS(BUFFER(frame->metres), BUFFER(frame->mask), BUFFER(frame->rays),
                          BUFFER(frame->depth), BUFFER(frame->statuses), ARG(frame->params)));
}

void depth_filter(DepthStage *stage, DeviceFrame *frame)
{
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        float setting = filters[i].setting(frame);
        if (setting == 0)
            continue;
        DeviceBuffer *input = frame->depth;
        DeviceBuffer *other = input == &stage->depth[0] ? &stage->depth[1] : &stage->depth[0];
        frame->depth = reserve_image(frame, other, sizeof(cl_float));
        launch_in_lanes(frame, &filters[i].program, filters[i].kernel,
                        ARGS(BUFFER(input), BUFFER(frame->depth), BUFFER(frame->statuses),
                             ARG(setting), ARG(frame->params)));
    }
}

bool depth_is_filtered(const DeviceFrame *frame)
{
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (filters[i].setting(frame) != 0)
            return true;
    return false;
}

void depth_stage_free(DepthStage *stage)
{
    FREE_BUFFERS(&stage->rays, &stage->metres, &stage->statuses, &stage->depth[0],
                 &stage->depth[1]);
}
