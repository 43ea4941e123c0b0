#include "view/preview.h"

#include <math.h>

#include "common/params.h"
#include "image/image.h"

_Static_assert(sizeof(SketchPoint) == 28, "cl/preview.cl reads it as a Dot");

bool preview_draw(Lane *lane, Sketch *sketch, const Transform *upright, Bytes *png, Error *error)
{
    static const ProgramSpec program = {.files = "view/preview"};
    const cl_int width = PREVIEW_WIDTH, height = PREVIEW_HEIGHT;
    const size_t pixels = (size_t)width * (size_t)height;
    float spacing;
    if (sketch->count == 0)
        return fail(error, "no finite point to preview; check the depth scale and the poses");
    if (!sketch_frame(sketch, upright, width, height, error) ||
        !sketch_spacing(sketch, width, height, &spacing, error))
        return false;
    cl_float radius = fmaxf(0.9F * spacing, 0.9F);
    cl_uint count = (cl_uint)sketch->count;

    lane_begin(lane, count, error);
    cl_mem dots = lane_upload(lane, BUFFER_DOTS, sketch->points, count * sizeof(SketchPoint));
    cl_mem nearest = lane_fill(lane, BUFFER_NEAREST, pixels, CL_UINT_MAX);
    cl_mem winners = lane_fill(lane, BUFFER_WINNERS, pixels, CL_UINT_MAX);
    cl_mem rgb = lane_buffer(lane, BUFFER_BYTE_COLOR, 3 * pixels);
    for (int round = 0; round < 2; round++) {
        cl_mem named = round ? winners : NULL;
        lane_launch(lane, &program, "splatDots", (Grid){count, 1, PER_PIXEL},
                    ARGS(ARG(dots), ARG(count), ARG(nearest), ARG(named), ARG(radius), ARG(width),
                         ARG(height)));
    }
    lane_launch(lane, &program, "shadeDots", (Grid){(size_t)width, (size_t)height, PER_PIXEL},
                ARGS(ARG(dots), ARG(winners), ARG(rgb), ARG(width), ARG(height)));
    const uint8_t *picture = lane_download(lane, BUFFER_BYTE_COLOR, 3 * pixels);
    return lane_end(lane) && image_encode_png(picture, width, height, png, error);
}
