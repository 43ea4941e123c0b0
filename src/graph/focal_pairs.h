/* Pairs of key frames, and what each says of their common focal length. */
#pragma once

#include "graph/registration.h"

enum { FOCAL_PAIRS_MAX = 144 };

/* The angle between the two optical axes. Without one, a pair shows nothing of the focal length. */
static inline double proposal_turn(const Proposal *proposal)
{
    return acos(fmax(fmin(proposal->frame_from_model.m[2][2], 1), -1));
}

/* What a fit must reach while the focal length may still be far off. */
static inline bool fit_is_roughly_right(const Fit *fit)
{
    return fit->surface.shared >= 0.1 && fit->surface.inlier_ratio >= 0.6 &&
           fit->ncc >= ALIKE_NCC_MIN;
}

/* Derivatives are of the pair's cost, at its best pose, by the focal length's logarithm. */
typedef struct {
    Proposal proposal;
    Fit fit;
    double gradient;
    double hessian; /* by Gauss-Newton. Noise inflates it, so it serves only as a weight. */
    Twist pose_by_focal;
    double curvature; /* how the gradient was seen to change */
} FocalPair;

/* Set the first three, which it borrows, and zero the rest. Free `aligner`. */
typedef struct {
    KeyFrames *keys;
    Registration *registration;
    DeviceQueue *queue;
    double logarithm; /* of the factor by which the focal length has changed */
    FocalPair items[FOCAL_PAIRS_MAX];
    size_t count;
    Aligner aligner;
    Attempt attempts[FOCAL_PAIRS_MAX];
    Fit fits[FOCAL_PAIRS_MAX];
    ResidualSums sums[FOCAL_PAIRS_MAX];
} FocalPairs;

/* Aligns the pairs, and fills in all but their curvature. Failures stay in the queue. */
void focal_pairs_align(FocalPairs *pairs, int level);
/* Adds `step` to the logarithm. The key frames, their features and the pairs' motions follow. */
void focal_pairs_refocus(FocalPairs *pairs, double step);
/* NULL if it has no such pair. */
const FocalPair *focal_pairs_find(const FocalPairs *pairs, KeyPair keys);
