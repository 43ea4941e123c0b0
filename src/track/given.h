/* The pose that a frame came with, from which tracking starts. */
#pragma once

#include "track/align.h"

/* There is none when it is zeroed. */
typedef struct {
    bool is_known;
    bool is_trusted; /* the depth does not contradict it, so it stands where nothing is measured */
    Transform world_from_camera;
    int averaged; /* how many other frames' poses a key frame's has taken in */
    double up[3]; /* in that world, if gravity was measured; else zeros */
} GivenPose;

/* False unless both are known. */
static inline bool given_motion(const GivenPose *b, const GivenPose *a, Transform *b_from_a)
{
    if (a->is_known && b->is_known)
        *b_from_a = motion_between(&b->world_from_camera, &a->world_from_camera);
    return a->is_known && b->is_known;
}

/* A camera whose pose is the identity defines the world. */
static inline bool given_is_origin(const GivenPose *given)
{
    return given->is_known && motion_size(&given->world_from_camera, 1) < 1e-9;
}

/*
 * Adds what a frame's given pose says of its key frame's to a running mean, which takes out jitter.
 * A key frame that came without a pose gets one this way.
 */
void given_average(GivenPose *key, const GivenPose *frame, const Transform *frame_from_key,
                   double depth);

/*
 * True if a motion that two views suggest is far from a trusted one, to which the views do not
 * object: they are then of two places that look alike. The attempt's guess is the trusted motion.
 */
bool given_rules_out(const Transform *frame_from_model, Attempt trusted, Aligner *aligner,
                     DeviceQueue *queue);
