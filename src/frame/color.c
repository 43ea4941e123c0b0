#include "frame/color.h"

#include "frame/params.h"

static const ProgramSpec channels_program = {.files = {"frame/channels"}};

#define PLANES(frame) BUFFER((frame)->red), BUFFER((frame)->green), BUFFER((frame)->blue)

static DeviceBuffer *reserve_interleaved(ColorStage *stage, const DeviceFrame *frame)
{
    return reserve_image(frame, &stage->interleaved, 3 * sizeof(cl_float));
}

static void separate(const DeviceFrame *frame, const char *kernel, const DeviceBuffer *rgb)
{
    launch_per_pixel(frame, &channels_program, kernel,
                     ARGS(BUFFER(rgb), PLANES(frame), ARG(frame->params.width)));
}

/* The colour image as a texture if the device can read one, else as it is; and its program. */
static const DeviceBuffer *prepare_picture(ColorStage *stage, const DeviceFrame *frame,
                                           const ProgramSpec **program)
{
    static const ProgramSpec texture = {.files = {"frame/register"}, .options = "-DUSE_IMAGES=1"},
                             bytes = {.files = {"frame/register"},
                                      .options = "-DSAMPLE=uchar -DWHITE=255.0f"},
                             shorts = {.files = {"frame/register"},
                                       .options = "-DSAMPLE=ushort -DWHITE=65535.0f"};
    DeviceQueue *queue = frame->queue;
    const Camera *camera = &frame->rgbd->color;
    size_t sides[3] = {(size_t)camera->width, (size_t)camera->height, 1};
    size_t side_max = queue->context->traits.image_side_max;
    *program = frame->color_type == SAMPLE_U8 ? &bytes : &shorts;
    if (frame->color_type != SAMPLE_U8 || sides[0] > side_max || sides[1] > side_max ||
        !queue_can_launch(queue, &texture, "sampleColor", 1))
        return frame->raw_color;

    *program = &texture;
    DeviceBuffer *padded = buffer_reserve(queue, &stage->padded, sides[0] * sides[1] * 4);
    queue_launch(queue, *program, "padToRGBA", grid_per_pixel(sides[0], sides[1]),
                 ARGS(BUFFER(frame->raw_color), BUFFER(padded), ARG(camera->width)));
    return buffer_image(queue, &stage->texture, CL_UNORM_INT8, sides, padded);
}

/* Fills `rgb` from a colour image that is not registered with the depth. */
static void sample_picture(ColorStage *stage, const DeviceFrame *frame, const DeviceBuffer *rgb)
{
    const ProgramSpec *program;
    ColorParams color = color_params(frame->rgbd, frame->processing);
    const DeviceBuffer *picture = prepare_picture(stage, frame, &program), *occluders = NULL;
    if (frame->rgbd->color_source == COLOR_SAME_VIEW) {
        launch_per_pixel(frame, program, "resampleColor",
                         ARGS(BUFFER(picture), BUFFER(rgb), ARG(frame->params), ARG(color)));
        return;
    }
    if (color.cell_columns) {
        size_t cells = (size_t)color.cell_columns * (size_t)color.cell_rows;
        occluders = buffer_fill(frame->queue, &stage->occluders, cells, CL_UINT_MAX);
        launch_per_pixel(frame, program, "markOccluders",
                         ARGS(BUFFER(frame->metres), BUFFER(frame->rays), BUFFER(occluders),
                              ARG(frame->params), ARG(color)));
    }
    launch_per_pixel(frame, program, "sampleColor",
                     ARGS(BUFFER(frame->xyzw), BUFFER(frame->metres), BUFFER(occluders),
                          BUFFER(picture), BUFFER(rgb), BUFFER(frame->statuses), ARG(frame->params),
                          ARG(color)));
}

static void split_planes(ColorStage *stage, DeviceFrame *frame)
{
    bool is_registered = frame->rgbd->color_source == COLOR_REGISTERED;
    frame->red = reserve_image(frame, &stage->red, sizeof(cl_float));
    frame->green = reserve_image(frame, &stage->green, sizeof(cl_float));
    frame->blue = reserve_image(frame, &stage->blue, sizeof(cl_float));
    if (is_registered && frame->color_type == SAMPLE_U8) {
        separate(frame, "separateRGBChannels_Uchar2Float", frame->raw_color);
        return;
    }
    DeviceBuffer *rgb = reserve_interleaved(stage, frame);
    if (is_registered)
        launch_per_pixel(frame, &channels_program, "color_Ushort2Float",
                         ARGS(BUFFER(frame->raw_color), BUFFER(rgb), ARG(frame->params.width)));
    else
        sample_picture(stage, frame, rgb);
    separate(frame, "separateRGBChannels_Float2Float", rgb);
}

/* The table goes to the device once, and is known there by a hash of its contents. */
static void apply_lut(ColorStage *stage, const DeviceFrame *frame)
{
    static const ProgramSpec from_texture = {.files = {"frame/lut"}, .options = "-DUSE_IMAGES=1"},
                             from_buffer = {.files = {"frame/lut"}};
    DeviceQueue *queue = frame->queue;
    const ColorCube *cube = &frame->processing->lut;
    size_t side = (size_t)cube->size;
    /* PoCL 7.1 offers images, but does not declare read_imagef for OpenCL C 1.2. */
    bool as_texture = !frame->processing->keeps_float_color &&
                      queue->context->traits.image_side_max > 0 &&
                      queue_can_launch(queue, &from_texture, "applyLut", 1);
    DeviceBuffer *table = as_texture ? &stage->table_texture : &stage->table;
    if (!buffer_holds(table, cube->hash)) {
        buffer_upload(queue, &stage->table, cube->entries, side * side * side * sizeof(cl_float4));
        if (as_texture)
            buffer_image(queue, table, CL_FLOAT, (size_t[]){side, side, side}, &stage->table);
        buffer_set_key(queue, table, cube->hash);
    }
    TableParams params = table_params(cube);
    launch_per_pixel(frame, as_texture ? &from_texture : &from_buffer, "applyLut",
                     ARGS(BUFFER(table), PLANES(frame), ARG(params), ARG(frame->params.width)));
}

static void normalize_planes(ColorStage *stage, const DeviceFrame *frame)
{
    DeviceBuffer *rgb = reserve_interleaved(stage, frame);
    launch_per_pixel(frame, &channels_program, "combineRGBChannels_Float2Float",
                     ARGS(PLANES(frame), BUFFER(rgb), ARG(frame->params.width)));
    launch_per_pixel(frame, &channels_program, "rgbNorm",
                     ARGS(BUFFER(rgb), BUFFER(rgb), ARG(frame->params.width)));
    separate(frame, "separateRGBChannels_Float2Float", rgb);
}

void color_develop(ColorStage *stage, DeviceFrame *frame)
{
    split_planes(stage, frame);
    if (frame->processing->lut.size)
        apply_lut(stage, frame);
    if (frame->processing->rgb_norm)
        normalize_planes(stage, frame);
}

void color_paint_uncolored(const DeviceFrame *frame)
{
    const uint8_t *rgb = frame->processing->uncolored;
    cl_uint3 paint = {{rgb[0], rgb[1], rgb[2]}};
    launch_per_pixel(
        frame, &channels_program, "paintUncolored",
        ARGS(BUFFER(frame->statuses), PLANES(frame), ARG(paint), ARG(frame->params.width)));
}

void color_stage_free(ColorStage *stage)
{
    FREE_BUFFERS(&stage->interleaved, &stage->red, &stage->green, &stage->blue, &stage->padded,
                 &stage->texture, &stage->occluders, &stage->table, &stage->table_texture);
}
