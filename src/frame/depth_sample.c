#include "frame/depth_sample.h"

#include <math.h>
#include <stdlib.h>

#include "cloud/cloud.h"
#include "frame/params.h"
#include "text/number.h"

size_t depth_sample_step(const Image *depth, size_t count)
{
    size_t step = image_pixel_count(depth) / count + 1;
    while (number_gcd((double)step, depth->width) != 1)
        step++;
    return step;
}

double depth_at(const Image *depth, const DepthParams *params, size_t pixel)
{
    bool is_float = depth->type == SAMPLE_F32;
    unsigned stored = is_float ? 1 : plain_depth_bits(image_sample(depth, pixel), params->storage);
    double value = is_float ? float_at(depth->pixels.data, pixel) : (double)stored;
    double z =
        params->storage == STORED_DISPARITY
            ? (value < params->limit ? params->gain / (params->limit - value + params->margin) : 0)
        : params->storage == STORED_INVERSE ? params->units_per_metre / value
        : stored == UINT16_MAX              ? 0
                                            : value / params->units_per_metre;
    return value > 0 && z > 0 && z < 1e18 ? fmax(z + params->shift, 0) : 0;
}

void depth_sample_take(DepthSample *sample, const Image *depth, const RgbdCamera *rgbd,
                       const Processing *processing, const Image *mask)
{
    enum { DENSER = 16 };
    DepthParams params = depth_params(rgbd);
    size_t pixels = image_pixel_count(depth);
    sample->count = 0;
    /* Sparse depth is sampled again, more densely. */
    for (size_t tried = DEPTH_SAMPLE_SIZE;
         sample->count < DEPTH_SAMPLE_MAX / DENSER && tried < pixels * DENSER + DEPTH_SAMPLE_MAX;
         tried *= DENSER) {
        size_t step = depth_sample_step(depth, tried);
        sample->count = 0;
        for (size_t i = 0; i < pixels && sample->count < DEPTH_SAMPLE_MAX; i += step) {
            double z = depth_at(depth, &params, i);
            if (z > 0 &&
                (!processing || (z >= processing->min_depth && z <= processing->max_depth)) &&
                (!processing || !mask || image_sample(mask, i) >= (unsigned)processing->mask_min))
                sample->metres[sample->count++] = z;
        }
    }
    qsort(sample->metres, sample->count, sizeof(double), numbers_compare);
}

/*
 * The second differences of inverse depth are 0 on any plane. Edges give a few large ones, and a
 * sensor's steps give many zeros, so the upper quartile measures them.
 */
double depth_noise(const Image *depth, const DepthParams *params)
{
    enum { REACH = 2 };
    const double quartile_in_deviations = 1.15 * sqrt(6);
    double bends[DEPTH_SAMPLE_MAX];
    size_t count = 0, step = depth_sample_step(depth, DEPTH_SAMPLE_SIZE);
    for (size_t i = REACH; i + REACH < image_pixel_count(depth) && count < COUNT_OF(bends);
         i += step) {
        double own = depth_at(depth, params, i), before = depth_at(depth, params, i - REACH);
        double after = depth_at(depth, params, i + REACH);
        if (own > 0 && before > 0 && after > 0)
            bends[count++] = fabs(own / before + own / after - 2);
    }
    qsort(bends, count, sizeof *bends, numbers_compare);
    return count ? bends[count * 3 / 4] / quartile_in_deviations : 0;
}
