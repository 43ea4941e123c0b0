/* Finds the focal length at which key frames of one camera fit each other. */
#pragma once

#include "graph/registration.h"

typedef struct {
    double factor; /* on the focal length that the key frames came with */
    /* Standard deviations, as shares: */
    double chance; /* the part that more frames would lessen; it is infinite if nothing is known */
    double common; /* the part that all frames of a sensor have in common */
    bool is_unturned; /* the key frames fit each other, and all look the same way */
    bool has_unregistered_color;
    size_t telling[2]; /* the sequences of the first two key frames that are turned enough */
} FocalEstimate;

/* An estimate with less chance is near enough to start from. */
#define FOCAL_NEAR 0.05
#define FOCAL_UNKNOWN ((FocalEstimate){.factor = 1, .chance = INFINITY})

/*
 * `keys` are the registration's, and have no odometry. Both are left fit only to be freed. If
 * their focal length `is_near` the true one, no other start is tried. It finishes the queue.
 */
bool focal_estimate(KeyFrames *keys, Registration *registration, bool is_near, DeviceQueue *queue,
                    FocalEstimate *estimate, Error *error);
