/* Scores every convention by how closely its poses lay the views on each other. */
#pragma once

#include "check/agreement.h"

enum {
    UNIT_POWER_MAX = 3,
    AXES_TRIED = 3,
    CONVENTIONS = 2 * 2 * AXES_TRIED * (2 * UNIT_POWER_MAX + 1)
};

/* Positions are also tried from 1/64 to 8 times their scale, in steps of the root of 2. */
enum { SCALES_BELOW = 12, SCALES = SCALES_BELOW + 7 };

typedef struct {
    PoseConvention convention;
    const Agreement *pairs; /* one for each pair of views */
    double score;
} Candidate;

/* Set the first three members, and zero the rest. It is large, so keep it on the heap. */
typedef struct {
    Gauge gauge; /* its owner frees it */
    const Views *views;
    PoseConvention given; /* by which the views' poses were read */
    Transform stored[VIEWS_CHECKED_MAX];
    Candidate items[CONVENTIONS];
    Candidate still; /* the guess that all poses are the same */
    Agreement sums[(CONVENTIONS + 1) * PAIRS_MAX];
    Agreement scaled_sums[(SCALES + 1) * PAIRS_MAX];
} Candidates;

typedef struct {
    double without_positions; /* the score of the rotations alone */
    double best, scale;       /* of all that were tried, the convention's own included */
    const Agreement *pairs;   /* by that scale; they last until the next call */
} ScaleScores;

/* Call it first. */
bool candidates_score(Candidates *all, Error *error);
/* The best of those that differ from the given one only in `open` parts, other than `but`. */
const Candidate *candidates_best(const Candidates *all, unsigned open, const Candidate *but);
/* The views' poses by a convention, with the positions multiplied by `scale`. */
PoseSet candidates_poses(const Candidates *all, PoseConvention convention, double scale);
bool candidates_score_scales(Candidates *all, const Candidate *own, ScaleScores *scores,
                             Error *error);
