/* Small motions of a camera, and their size in a scene of some depth. */
#pragma once

#include <math.h>

#include "base/transform.h"
#include "track/state.h"

/* A rotation vector, and then a translation in units of the scene's depth. */
typedef struct {
    double along[DOF];
} Twist;

static inline Twist twist_of(const Transform *motion, double depth)
{
    Quaternion q = transform_quaternion(motion);
    double sine = sqrt(q.x * q.x + q.y * q.y + q.z * q.z);
    double scale = sine > 0 ? 2 * atan2(sine, q.w) / sine : 0;
    return (Twist){{scale * q.x, scale * q.y, scale * q.z, motion->m[0][3] / depth,
                    motion->m[1][3] / depth, motion->m[2][3] / depth}};
}

static inline Transform motion_of(const Twist *twist, double depth)
{
    const double *along = twist->along;
    return transform_from_quaternion(
        quaternion_from_rotation_vector(along),
        (double[3]){along[3] * depth, along[4] * depth, along[5] * depth});
}

/* In radians. A translation counts as the angle that it spans at `depth`. */
static inline double motion_size(const Transform *motion, double depth)
{
    return hypot(transform_angle(motion), transform_distance(motion) / depth);
}

/* Returns b_from_a. */
static inline Transform motion_between(const Transform *world_from_b, const Transform *world_from_a)
{
    Transform b_from_world = transform_inverse(world_from_b);
    return transform_compose(&b_from_world, world_from_a);
}

/* The motion that leads from the second of two estimates of b_from_a to the first, in b's axes. */
static inline Transform motion_beyond(const Transform *first, const Transform *second)
{
    Transform inverse = transform_inverse(second);
    return transform_compose(first, &inverse);
}

static inline double motion_gap(const Transform *first, const Transform *second, double depth)
{
    Transform beyond = motion_beyond(first, second);
    return motion_size(&beyond, depth);
}
