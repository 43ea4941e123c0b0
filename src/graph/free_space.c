/*
 * Dense alignment lays surfaces on each other, but is blind to where they end. So we slide one view
 * along the free direction, and count the points that come to lie where the other saw through.
 */
#include "graph/free_space.h"

#include "base/vector.h"

/* A scan has so many steps to each side of its middle. A coarse one is followed by a fine one. */
enum { SCAN_STEPS = 10, SCAN_SIZE = 2 * SCAN_STEPS + 1 };
#define COARSE_STEP_RADIANS 0.02
#define FINE_STEP_RADIANS 0.003
/* Only a slide is tried. A turn, as about a ball, would not follow a straight scan. */
#define TURN_MAX_FRACTION 0.3
/* A place fits as well as the best if at most this share of a view more is seen through. */
#define VIOLATION_MARGIN 0.001
/* The places that fit must span less than this. */
#define PLAY_MAX_RADIANS 0.025
/* A fit that seemed measured has caught on the wrong edge, if sliding avoids this much. */
#define OVERRULING_GAIN 0.7

static void judge_both_ways(const KeyFrames *keys, KeyPair pair, const Transform *frame_from_model,
                            Attempt both[2])
{
    Transform model_from_frame = transform_inverse(frame_from_model);
    both[0] = pair_attempt(keys, pair, frame_from_model, NO_ITERATIONS);
    both[1] =
        pair_attempt(keys, (KeyPair){pair.frame, pair.model}, &model_from_frame, NO_ITERATIONS);
}

double free_space_violation(const KeyFrames *keys, KeyPair pair, const Transform *frame_from_model,
                            Aligner *aligner, DeviceQueue *queue)
{
    Attempt both[2];
    Fit fits[2];
    judge_both_ways(keys, pair, frame_from_model, both);
    align(aligner, queue, both, 2, fits);
    return fmax(fits[0].surface.violated, fits[1].surface.violated);
}

typedef struct {
    const KeyFrames *keys;
    KeyPair pair;
    const Fit *fit;
    Aligner *aligner;
    DeviceQueue *queue;
    double gain; /* the share of its middle's violations that the last scan's best place avoids */
} Slide;

static Transform motion_at(const Slide *slide, double offset)
{
    Twist twist;
    for (int i = 0; i < DOF; i++)
        twist.along[i] = offset * slide->fit->information.vectors[0][i];
    Transform motion = motion_of(&twist, slide->keys->items[slide->pair.model].depth);
    return transform_compose(&motion, &slide->fit->frame_from_model);
}

/* Moves `*middle` to that of the places that fit. False if they reach an end, or span too much. */
static bool scan(Slide *slide, double step, double *middle)
{
    Attempt attempts[SCAN_SIZE][2];
    Fit fits[SCAN_SIZE][2];
    for (int i = 0; i < SCAN_SIZE; i++) {
        Transform motion = motion_at(slide, *middle + (i - SCAN_STEPS) * step);
        judge_both_ways(slide->keys, slide->pair, &motion, attempts[i]);
        attempts[i][0].is_strict = attempts[i][1].is_strict = true;
    }
    align(slide->aligner, slide->queue, (Attempt *)attempts, (size_t)2 * SCAN_SIZE, (Fit *)fits);
    double costs[SCAN_SIZE], least = INFINITY;
    for (int i = 0; i < SCAN_SIZE; i++) {
        costs[i] = fits[i][0].surface.violated + fits[i][1].surface.violated;
        least = fmin(least, costs[i]);
    }
    slide->gain = 1 - (least + VIOLATION_MARGIN) / (costs[SCAN_STEPS] + VIOLATION_MARGIN);
    int first = 0, last = SCAN_SIZE - 1;
    while (costs[first] > least + VIOLATION_MARGIN)
        first++;
    while (costs[last] > least + VIOLATION_MARGIN)
        last--;
    *middle += (0.5 * (first + last) - SCAN_STEPS) * step;
    return first > 0 && last < SCAN_SIZE - 1 && (last - first) * step < PLAY_MAX_RADIANS;
}

void free_space_settle(const KeyFrames *keys, KeyPair pair, Fit *fit, Aligner *aligner,
                       DeviceQueue *queue)
{
    const double measured = pow(MEASURED_DEVIATION_MAX_RADIANS, -2);
    Slide slide = {keys, pair, fit, aligner, queue, 0};
    double offset = 0;
    if (fit->information.values[1] < measured ||
        vector_length(fit->information.vectors[0]) > TURN_MAX_FRACTION ||
        !scan(&slide, COARSE_STEP_RADIANS, &offset) ||
        (fit_is_measured(fit) && slide.gain < OVERRULING_GAIN) ||
        !scan(&slide, FINE_STEP_RADIANS, &offset))
        return;
    Transform motion = motion_at(&slide, offset);
    Attempt attempt = pair_attempt(keys, pair, &motion, 0);
    Fit before = *fit;
    align(aligner, queue, &attempt, 1, fit);
    fit_follow_guess_where_free(fit, &attempt);
    fit->correction = before.correction;
    fit->information = before.information;
    fit->information.values[0] = fit->information.values[1];
    fit->deviation = 1 / sqrt(fit->information.values[1]);
}
