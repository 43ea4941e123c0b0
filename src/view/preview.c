#include "view/preview.h"

#include <math.h>

#include "device/buffer.h"
#include "image/image.h"

_Static_assert(sizeof(Splat) == 28, "must match Splat in cl/view/preview.cl");

/*
 * A splat's radius, in point spacings and at least in pixels. Discs on a square grid leave no gap
 * from 0.71 (half the diagonal) up. The rest is a margin chosen for looks: larger discs blur.
 */
#define RADIUS_PER_SPACING 0.9F
#define RADIUS_MIN 0.9F

bool preview_draw(DeviceQueue *queue, PreviewSample *sample, const Transform *upright, Bytes *png,
                  Error *error)
{
    static const ProgramSpec program = {{"view/preview"}};
    const cl_int width = PREVIEW_WIDTH, height = PREVIEW_HEIGHT;
    const size_t pixels = (size_t)width * (size_t)height;
    float spacing;
    if (sample->count == 0)
        return fail(error, "no finite point to preview; check the depth scale and the poses");
    if (!sample_project(sample, upright, width, height, error) ||
        !sample_spacing(sample, width, height, &spacing, error))
        return false;
    cl_float radius = fmaxf(RADIUS_PER_SPACING * spacing, RADIUS_MIN);
    cl_uint count = (cl_uint)sample->count;

    DeviceBuffer splats = {0}, nearest = {0}, winners = {0}, rgb = {0};
    buffer_upload(queue, &splats, sample->points, count * sizeof(Splat));
    buffer_fill(queue, &nearest, pixels, CL_UINT_MAX);
    buffer_fill(queue, &winners, pixels, CL_UINT_MAX);
    buffer_reserve(queue, &rgb, 3 * pixels);
    for (int pass = 0; pass < 2; pass++)
        queue_launch(queue, &program, "splatDots", grid_per_pixel(count, 1),
                     ARGS(BUFFER(&splats), ARG(count), BUFFER(&nearest),
                          BUFFER(pass ? &winners : NULL), ARG(radius), ARG(width), ARG(height)));
    queue_launch(queue, &program, "shadeDots", grid_per_pixel((size_t)width, (size_t)height),
                 ARGS(BUFFER(&splats), BUFFER(&winners), BUFFER(&rgb), ARG(width), ARG(height)));
    const uint8_t *picture = buffer_download(queue, &rgb, 3 * pixels);
    bool ok = queue_finish(queue, error) && image_encode_png(picture, width, height, png, error);
    FREE_BUFFERS(&splats, &nearest, &winners, &rgb);
    return ok;
}
