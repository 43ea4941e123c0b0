/* The staged pipeline's colour: from the picture to three planes on the depth image's grid. */
#include "frame/pipeline.h"

static const ProgramSpec channels_program = {.files = "frame/channels"};

static cl_mem float_color(const Pass *pass)
{
    return queue_buffer(pass->queue, BUFFER_FLOAT_COLOR, pass->pixels * 3 * sizeof(cl_float));
}

static void separate(const Pass *pass, const Stages *stages, const char *kernel, cl_mem rgb)
{
    queue_launch(pass->queue, &channels_program, kernel, pass->grid,
                 ARGS(ARG(rgb), ARG(stages->red), ARG(stages->green), ARG(stages->blue),
                      ARG(pass->frame.width)));
}

/* The picture as the sampling kernels take it, and the program that fits. */
static cl_mem prepare_picture(const Pass *pass, const ProgramSpec **program)
{
    static const ProgramSpec texture = {"frame/lens frame/picture frame/register",
                                        "-DUSE_IMAGES=1"},
                             bytes = {"frame/lens frame/picture frame/register",
                                      "-DSAMPLE=uchar -DWHITE=255.0f"},
                             shorts = {"frame/lens frame/picture frame/register",
                                       "-DSAMPLE=ushort -DWHITE=65535.0f"};
    const Image *color = pass->conversion->color;
    size_t sides[3] = {(size_t)color->width, (size_t)color->height, 1};
    size_t side_max = queue_context(pass->queue)->image_side_max;
    *program = color->type == SAMPLE_U8 ? &bytes : &shorts;
    if (color->type != SAMPLE_U8 || sides[0] > side_max || sides[1] > side_max ||
        !queue_can_launch(pass->queue, &texture, "sampleColor", 1))
        return pass->raw_color;

    *program = &texture;
    cl_mem padded = queue_buffer(pass->queue, BUFFER_PADDED_COLOR, image_pixel_count(color) * 4);
    queue_launch(pass->queue, *program, "padToRGBA", (Grid){sides[0], sides[1], PER_PIXEL},
                 ARGS(ARG(pass->raw_color), ARG(padded), ARG(color->width)));
    return queue_image(pass->queue, BUFFER_PICTURE, CL_UNORM_INT8, sides, padded);
}

static void sample_picture(const Pass *pass, const Stages *stages, cl_mem rgb)
{
    const ProgramSpec *program;
    ColorParams color = color_params(pass->conversion);
    cl_mem picture = prepare_picture(pass, &program), nearest = NULL;
    if (pass->conversion->rig->color_source == COLOR_SAME_VIEW) {
        queue_launch(pass->queue, program, "resampleColor", pass->grid,
                     ARGS(ARG(picture), ARG(rgb), ARG(pass->frame), ARG(color)));
        return;
    }
    if (color.cell_columns) {
        size_t cells = (size_t)color.cell_columns * (size_t)color.cell_rows;
        nearest = queue_fill(pass->queue, BUFFER_NEAREST, cells, CL_UINT_MAX);
        queue_launch(
            pass->queue, program, "markOccluders", pass->grid,
            ARGS(ARG(stages->metres), ARG(pass->rays), ARG(nearest), ARG(pass->frame), ARG(color)));
    }
    queue_launch(pass->queue, program, "sampleColor", pass->grid,
                 ARGS(ARG(stages->xyzw), ARG(stages->metres), ARG(nearest), ARG(picture), ARG(rgb),
                      ARG(stages->statuses), ARG(pass->frame), ARG(color)));
}

static void apply_lut(const Pass *pass, const Stages *stages, const ColorCube *cube)
{
    static const ProgramSpec texture = {"frame/lut", "-DUSE_IMAGES=1"},
                             buffer = {.files = "frame/lut"};
    DeviceQueue *queue = pass->queue;
    size_t side = (size_t)cube->size, size = side * side * side * sizeof(cl_float4);
    /* PoCL 7.1 offers images, but does not declare read_imagef for OpenCL C 1.2. */
    bool as_image = queue_context(queue)->image_side_max > 0 &&
                    queue_can_launch(queue, &texture, "applyLut", 1);
    cl_mem table = NULL;
    if (as_image) /* it is filled once, and stays on the device */
        table =
            queue_image(queue, BUFFER_TABLE_IMAGE, CL_FLOAT, (size_t[]){side, side, side}, NULL);
    if (!as_image ||
        !queue_holds(queue, BUFFER_TABLE_IMAGE, &cube->entries, sizeof cube->entries)) {
        table = queue_upload(queue, BUFFER_TABLE, cube->entries, size);
        if (as_image)
            table = queue_image(queue, BUFFER_TABLE_IMAGE, CL_FLOAT, (size_t[]){side, side, side},
                                table);
    }
    TableParams params = table_params(cube);
    queue_launch(queue, as_image ? &texture : &buffer, "applyLut", pass->grid,
                 ARGS(ARG(table), ARG(stages->red), ARG(stages->green), ARG(stages->blue),
                      ARG(params), ARG(pass->frame.width)));
}

static void normalize(const Pass *pass, const Stages *stages)
{
    cl_mem rgb = float_color(pass);
    queue_launch(pass->queue, &channels_program, "combineRGBChannels_Float2Float", pass->grid,
                 ARGS(ARG(stages->red), ARG(stages->green), ARG(stages->blue), ARG(rgb),
                      ARG(pass->frame.width)));
    queue_launch(pass->queue, &channels_program, "rgbNorm", pass->grid,
                 ARGS(ARG(rgb), ARG(rgb), ARG(pass->frame.width)));
    separate(pass, stages, "separateRGBChannels_Float2Float", rgb);
}

void make_color_planes(const Pass *pass, Stages *stages)
{
    const Processing *processing = pass->conversion->processing;
    ColorSource source = pass->conversion->rig->color_source;
    stages->red = queue_buffer(pass->queue, BUFFER_RED, pass->pixels * sizeof(cl_float));
    stages->green = queue_buffer(pass->queue, BUFFER_GREEN, pass->pixels * sizeof(cl_float));
    stages->blue = queue_buffer(pass->queue, BUFFER_BLUE, pass->pixels * sizeof(cl_float));

    if (source == COLOR_REGISTERED && pass->conversion->color->type == SAMPLE_U8) {
        separate(pass, stages, "separateRGBChannels_Uchar2Float", pass->raw_color);
    } else {
        cl_mem rgb = float_color(pass);
        if (source == COLOR_REGISTERED)
            queue_launch(pass->queue, &channels_program, "color_Ushort2Float", pass->grid,
                         ARGS(ARG(pass->raw_color), ARG(rgb), ARG(pass->frame.width)));
        else
            sample_picture(pass, stages, rgb);
        separate(pass, stages, "separateRGBChannels_Float2Float", rgb);
    }
    if (processing->lut.size)
        apply_lut(pass, stages, &processing->lut);
    if (processing->rgb_norm)
        normalize(pass, stages);
    if (source == COLOR_SECOND_CAMERA) {
        const uint8_t *rgb = processing->uncolored;
        cl_uint3 paint = {{rgb[0], rgb[1], rgb[2]}};
        queue_launch(pass->queue, &channels_program, "paintUncolored", pass->grid,
                     ARGS(ARG(stages->statuses), ARG(stages->red), ARG(stages->green),
                          ARG(stages->blue), ARG(paint), ARG(pass->frame.width)));
    }
}
