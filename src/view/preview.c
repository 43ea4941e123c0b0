#include "view/preview.h"

#include <math.h>

#include "common/params.h"
#include "image/image.h"

_Static_assert(sizeof(Splat) == 28, "cl/preview.cl reads it as a Dot");

bool preview_draw(DeviceQueue *queue, PreviewSample *sample, const Transform *upright, Bytes *png,
                  Error *error)
{
    static const ProgramSpec program = {.files = "view/preview"};
    const cl_int width = PREVIEW_WIDTH, height = PREVIEW_HEIGHT;
    const size_t pixels = (size_t)width * (size_t)height;
    float spacing;
    if (sample->count == 0)
        return fail(error, "no finite point to preview; check the depth scale and the poses");
    if (!sample_project(sample, upright, width, height, error) ||
        !sample_spacing(sample, width, height, &spacing, error))
        return false;
    cl_float radius = fmaxf(0.9F * spacing, 0.9F);
    cl_uint count = (cl_uint)sample->count;

    queue_begin(queue, count, error);
    cl_mem splats = queue_upload(queue, BUFFER_DOTS, sample->points, count * sizeof(Splat));
    cl_mem nearest = queue_fill(queue, BUFFER_NEAREST, pixels, CL_UINT_MAX);
    cl_mem winners = queue_fill(queue, BUFFER_WINNERS, pixels, CL_UINT_MAX);
    cl_mem rgb = queue_buffer(queue, BUFFER_BYTE_COLOR, 3 * pixels);
    for (int round = 0; round < 2; round++) {
        cl_mem named = round ? winners : NULL;
        queue_launch(queue, &program, "splatDots", (Grid){count, 1, PER_PIXEL},
                     ARGS(ARG(splats), ARG(count), ARG(nearest), ARG(named), ARG(radius),
                          ARG(width), ARG(height)));
    }
    queue_launch(queue, &program, "shadeDots", (Grid){(size_t)width, (size_t)height, PER_PIXEL},
                 ARGS(ARG(splats), ARG(winners), ARG(rgb), ARG(width), ARG(height)));
    const uint8_t *picture = queue_download(queue, BUFFER_BYTE_COLOR, 3 * pixels);
    return queue_end(queue) && image_encode_png(picture, width, height, png, error);
}
