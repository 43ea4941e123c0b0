/* Compares the poses that tracking has found with those that the frames came with. */
#pragma once

#include "graph/registration.h"
#include "run/report.h"

/* Empty when zeroed. Its owner frees `given`. */
typedef struct {
    GivenPose *given; /* of each frame */
    size_t count;
    Path source;       /* what messages call the poses; empty if there are none */
    PoseChange change; /* after refinement_judge */
} Refinement;

GivenPose given_pose_of(const FrameInfo *frame);
/* Call it for each frame, in order. */
bool refinement_add(Refinement *refinement, const FrameInfo *frame, Error *error);
/*
 * After registration_solve. It fails if the two have little to do with each other, or if the
 * tracker was dragged. A refinement that `is_optional` is dropped instead, if the given poses are
 * trusted.
 */
bool refinement_judge(Refinement *refinement, const Registration *registration, bool is_optional,
                      Error *error);
