#include "track/given.h"

/* A pose that differs by more from its neighbours' is no jitter, and stays out of their mean. */
#define JUMP_RADIANS 0.25
/* Trusted poses may be this far off without the views showing it. */
#define REACH_RADIANS 0.4
/* Views object to a motion if less of what they then have in common agrees. */
#define INLIER_RATIO_MIN 0.5

void given_average(GivenPose *key, const GivenPose *frame, const Transform *frame_from_key,
                   double depth)
{
    if (!frame->is_known || given_is_origin(key))
        return;
    Transform said = transform_compose(&frame->world_from_camera, frame_from_key);
    if (!key->is_known) {
        *key = *frame;
        key->world_from_camera = said;
        return;
    }
    Transform change = motion_between(&key->world_from_camera, &said);
    if (motion_size(&change, depth) > JUMP_RADIANS)
        return;
    change = transform_times(&change, 1.0 / (++key->averaged + 1));
    key->world_from_camera = transform_compose(&key->world_from_camera, &change);
}

bool given_rules_out(const Transform *frame_from_model, Attempt trusted, Aligner *aligner,
                     DeviceQueue *queue)
{
    if (motion_gap(frame_from_model, &trusted.frame_from_model, trusted.depth) <= REACH_RADIANS)
        return false;
    Fit fit;
    trusted.level = NO_ITERATIONS;
    align(aligner, queue, &trusted, 1, &fit);
    return fit.surface.match_ratio == 0 || fit.surface.inlier_ratio >= INLIER_RATIO_MIN;
}
