/* A few hundred of a depth image's readings, for the checks that the host makes. */
#pragma once

#include "camera/rgbd_camera.h"
#include "common/params.h"
#include "frame/processing.h"

/* The sample aims at 400 readings, which gives a share to within about 2.5%. */
enum { DEPTH_SAMPLE_SIZE = 400, DEPTH_SAMPLE_MAX = 4 * DEPTH_SAMPLE_SIZE };

typedef struct {
    double metres[DEPTH_SAMPLE_MAX]; /* ascending */
    size_t count;
} DepthSample;

/* Unless they are NULL, `processing` and `mask` leave out what the run leaves out. */
void depth_sample_take(DepthSample *sample, const Image *depth, const RgbdCamera *rgbd,
                       const Processing *processing, const Image *mask);

/* The sample must not be empty. */
static inline double depth_sample_quantile(const DepthSample *sample, double share)
{
    return sample->metres[(size_t)(share * (double)(sample->count - 1) + 0.5)];
}

/* The distance between the pixels of a sample of about `count`, which fall in all columns. */
size_t depth_sample_step(const Image *depth, size_t count);
/* The standard deviation of a reading, as a share of its depth; 0 if too few have neighbours. */
double depth_noise(const Image *depth, const DepthParams *params);
/* A pixel's depth in metres, as the kernels compute it; 0 for no reading. */
double depth_at(const Image *depth, const DepthParams *params, size_t pixel);
