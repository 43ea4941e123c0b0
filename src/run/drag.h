/* Finds where something large that moves has dragged the tracker away from the given poses. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/transform.h"

/* Both are world_from_camera. */
typedef struct {
    Transform given, found;
} RefinedPose;

/*
 * `metres` gets how far the two slide apart in the worst drag, or 0 if there is none. The poses are
 * in the order of their frames, and `depth` is the scene's.
 */
bool drag_find(const RefinedPose *poses, size_t count, double depth, double *metres, Error *error);
