/* Finds the rigid motions on which many matched points agree, among matches that are mostly wrong.
 */
#pragma once

#include <stddef.h>

#include "base/transform.h"

enum { MATCHES_MAX = 192 };

typedef struct {
    double model[3], frame[3]; /* the point in each camera's axes */
    double tolerance;          /* in metres */
} PointMatch;

/*
 * Returns how many of the matches agree with the best motion, counting a crowd at one place once,
 * and removes them, so that the next call finds a rival. It returns 0 if it finds none.
 */
int consensus_take(PointMatch *matches, size_t *count, Transform *frame_from_model);
