/*
 * In a plain room, a moving object may be all that holds the camera in some direction, and the
 * frames then cannot tell which of the two moved. The given poses can. Their own errors are jitter,
 * jumps and slow drift, whereas a drag slides the found poses away from them quickly and steadily.
 *
 * So we average the offset between the two over five equal spans of frames in a row, at every
 * length. In a drag, it moves the same way from each span to the next, by more than those errors
 * explain. A jump or an outlier can do so only twice.
 */
#include "run/drag.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/vector.h"
#include "text/number.h"
#include "track/motion.h"

enum { SPANS = 5 };
/* A smaller slide from one span to the next is within a tracker's own error. */
#define SLIDE_MIN_RADIANS 0.005
/* Given poses may drift by this share of the camera's motion. */
#define DRIFT_MAX_FRACTION 0.1
/* This share of the jitter's measure is about 1.3 deviations of a step between two spans. */
#define JITTER_FRACTION 0.5
/* A slide is steady if each of its steps has this share of their mean. */
#define STEADY_FRACTION 0.5

typedef struct {
    double offset[3]; /* of the found position from the given one */
    double drift;     /* the most that the given poses may have drifted since the first */
} State;

static State state_between(const State *from, const State *to, double factor)
{
    State change = {.drift = factor * (to->drift - from->drift)};
    for (int i = 0; i < 3; i++)
        change.offset[i] = factor * (to->offset[i] - from->offset[i]);
    return change;
}

static double offset_of(const RefinedPose *pose, int axis)
{
    return pose->found.m[axis][3] - pose->given.m[axis][3];
}

/* `sums[i]` gets the sum of the states before pose i. A wrong heading adds to the drift. */
static void sum_states(const RefinedPose *poses, size_t count, double depth, State *sums)
{
    double drift = 0;
    for (size_t i = 0; i < count; i++) {
        Transform step = motion_between(&poses[i - (i > 0)].found, &poses[i].found);
        Transform change = motion_between(&poses[i].given, &poses[i].found);
        drift += DRIFT_MAX_FRACTION * depth * motion_size(&step, depth) +
                 transform_angle(&change) * transform_distance(&step);
        sums[i + 1].drift = sums[i].drift + drift;
        for (int axis = 0; axis < 3; axis++)
            sums[i + 1].offset[axis] = sums[i].offset[axis] + offset_of(&poses[i], axis);
    }
}

/* The median second difference of the offsets, to which a steady slide adds nothing. */
static double jitter_of(const RefinedPose *poses, size_t count, double *scratch)
{
    for (size_t i = 0; i + 2 < count; i++) {
        double bend[3];
        for (int axis = 0; axis < 3; axis++)
            bend[axis] = offset_of(&poses[i], axis) - 2 * offset_of(&poses[i + 1], axis) +
                         offset_of(&poses[i + 2], axis);
        scratch[i] = vector_length(bend);
    }
    return numbers_median(scratch, count - 2);
}

/* The slide from the first span to the last, or 0 unless each step exceeds its drift by `least`. */
static double steady_slide(const State *sums, size_t span, double least)
{
    State means[SPANS];
    for (size_t i = 0; i < SPANS; i++)
        means[i] = state_between(&sums[i * span], &sums[(i + 1) * span], 1 / (double)span);
    State whole = state_between(&means[0], &means[SPANS - 1], 1);
    double metres = vector_normalize(whole.offset);
    for (size_t i = 1; i < SPANS; i++) {
        State step = state_between(&means[i - 1], &means[i], 1);
        if (vector_dot(step.offset, whole.offset) <=
            fmax(step.drift + least, STEADY_FRACTION * metres / (SPANS - 1)))
            return 0;
    }
    return metres;
}

bool drag_find(const RefinedPose *poses, size_t count, double depth, double *metres, Error *error)
{
    *metres = 0;
    if (count < SPANS)
        return true;
    State *sums = calloc(count + 1, sizeof *sums);
    double *scratch = calloc(count, sizeof *scratch);
    bool ok = sums && scratch;
    if (ok) {
        sum_states(poses, count, depth, sums);
        double jitter = jitter_of(poses, count, scratch);
        for (size_t span = 1; SPANS * span <= count; span += 1 + span / 4) {
            double least =
                SLIDE_MIN_RADIANS * depth + JITTER_FRACTION * jitter / sqrt((double)span);
            for (size_t first = 0; first + SPANS * span <= count; first++)
                *metres = fmax(*metres, steady_slide(sums + first, span, least));
        }
    }
    free(sums);
    free(scratch);
    return ok || fail_memory(error);
}
