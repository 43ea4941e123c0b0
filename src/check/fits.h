/* Finds by ICP the poses at which each pair of views fits, and judges given poses by them. */
#pragma once

#include "check/agreement.h"

/* How far a pair's true pose may lie from a good one: twice 10 cm and 4 degrees, and a little. */
#define REACH_METRES 0.22
#define REACH_RADIANS 0.15

/*
 * ICP starts from no motion, from two sets of poses, and from six shifts of the given one. It also
 * starts from that with its rotation held, because on a round thing the rotation would drift.
 */
enum { FIT_STARTS = 10, FITS_PER_PAIR = 2 * FIT_STARTS };

/* Set `still`, which it borrows. It is large, so keep it on the heap. */
typedef struct {
    const Agreement *still; /* of each pair, if the camera did not move */
    const Views *views;
    Transform poses[PAIRS_MAX * FITS_PER_PAIR];
    Agreement agreements[PAIRS_MAX * FITS_PER_PAIR];
} Fits;

bool fits_find(Fits *fits, Gauge *gauge, const PoseSet *given, const PoseSet *other, Error *error);
/* The agreement_score that the best fit of each pair would give. */
double fits_best_score(const Fits *fits);

typedef enum { POSES_UNTESTED, POSES_SUPPORTED, POSES_CONTRADICTED } Support;

/* `own` has the agreement of each pair by these poses. `recording` gets the one that does worst. */
Support fits_judge(const Fits *fits, const PoseSet *poses, const Agreement *own, size_t *recording);
