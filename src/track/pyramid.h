/* Image pyramids of depth and intensity, on the device. See cl/track/state.h. */
#pragma once

#include "scene/depth_map.h"
#include "track/state.h"

/* A depth map must be this wide and high, which leaves the coarsest level two pixels. */
enum { PYRAMID_SIDE_MIN = 1 << PYRAMID_LEVELS };

/* It borrows the buffer, which may hold other pyramids too. */
typedef struct {
    DeviceBuffer *buffer;
    Level finest;
    bool has_color;
} Pyramid;

/* How far two aligned views differ, apart from their structure. */
typedef struct {
    float geometric_variance, photometric_variance;
    float gain;          /* the frame's intensity over the model's */
    float color_turn[3]; /* see cl/track/step.cl */
} Residue;

/* The same with the frame and the model swapped. */
Residue residue_reversed(const Residue *residue, const Transform *model_from_frame);

/* In floats, rounded up to the 16 bytes that buffer_grow keeps at a time. */
static inline int pyramid_size(Level finest)
{
    return (level_at(finest, PYRAMID_LEVELS).start - finest.start + 3) / 4 * 4;
}

/* The kernels that work on whole views. They are one program, to save compiling time. */
extern const ProgramSpec view_program;

ViewPair pyramid_pair(const Pyramid *frame, const Pyramid *model,
                      const Transform *frame_from_model);

/* In all of these, failures stay in the queue. */

/*
 * A frame's own pyramid, at the start of `buffer`. Its finest level has about `pixels` pixels.
 * `noise` is from depth_noise. If `takes_all_color`, those that have no depth keep their colour.
 */
Pyramid pyramid_from_depth(const DepthMap *map, double noise, double pixels, bool takes_all_color,
                           DeviceBuffer *buffer);
/* Of a frame's own pyramid. It waits for the device. */
FrameStatistics pyramid_statistics(const Pyramid *pyramid, DeviceQueue *queue,
                                   DeviceBuffer *scratch);
/* Makes the other levels again from the finest. */
void pyramid_downsample(const Pyramid *pyramid, DeviceQueue *queue);
/* Copies the finest level to `start` in `buffer`, which must have room for the whole pyramid. */
Pyramid pyramid_copy(const Pyramid *pyramid, DeviceQueue *queue, DeviceBuffer *buffer, int start);
/* Blends the pair's frame into its model, as at most so many views. See cl/track/blend.cl. */
void pyramid_blend(const Pyramid *model, const Pyramid *frame, const Transform *frame_from_model,
                   const Residue *residue, int views_max, DeviceQueue *queue);
