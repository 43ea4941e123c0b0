/* Finds the motion between two views, and measures how well they then fit. */
#pragma once

#include "base/symmetric.h"
#include "track/motion.h"
#include "track/pyramid.h"

/* Working memory. Empty when zeroed. Only one thread at a time may use it. */
typedef struct {
    Bytes starts;
    DeviceBuffer uploaded, states, group_sums;
    int last_iterations;
} Aligner;

/* As an attempt's level: the guess is judged as it is. */
enum { NO_ITERATIONS = -1 };

/* What to align, and where to start. */
typedef struct {
    Pyramid frame, model;
    Shell shell;                /* the model's */
    double depth;               /* the model's median, in metres */
    Transform frame_from_model; /* the guess */
    int level; /* a coarser one converges from further away, but is more easily misled */
    double color_registration; /* 1: colour gets full weight; 0: it only fixes what depth cannot */
    Residue residue;           /* zeros unless an earlier fit of these views has found it */
    bool is_strict;            /* a point counts as seen through as soon as it is no inlier */
} Attempt;

/* Shares from 0 to 1, which weigh each of the model's pixels by its confidence. */
typedef struct {
    double shared;          /* of all the model's pixels, those that agree with the frame */
    double match_ratio;     /* of those that project into the frame, the ones that meet a depth */
    double inlier_ratio;    /* of these, the ones that agree */
    double violation_ratio; /* of the same, those that the frame sees through */
    double violated;        /* the same, of all the model's pixels */
} Shares;

typedef struct {
    Transform frame_from_model; /* between their cameras */
    double correction;          /* how far that is from the guess, in radians */
    Shares surface, clutter;    /* the second leaves out the shell, but `shared` is still of all */
    /* Normalised cross-correlations of intensity and of its gradient; 1 if a view has none. */
    double ncc, gradient_ncc;
    Spectrum information; /* of a Twist in the frame's axes, at the attempt's depth */
    double deviation;     /* of the least certain motion, in radians; it may be infinite */
    Residue residue;
} Fit;

static inline bool fit_is_measured(const Fit *fit)
{
    return fit->deviation <= MEASURED_DEVIATION_MAX_RADIANS;
}

/* With unregistered colour, an NCC may fall twice as far below 1. */
static inline bool ncc_meets(double ncc, double least, double color_registration)
{
    return 1 - ncc <= (1 - least) * (2 - color_registration);
}

/*
 * Fills in a fit for each attempt. All frames must lie in one buffer, and so must all models. It
 * waits for the device. If the queue has failed, or nothing overlaps, the shares are 0.
 */
void align(Aligner *aligner, DeviceQueue *queue, const Attempt *attempts, size_t count, Fit *fits);
/* The normal equations of one iteration; see SUM_COUNT_WITH_FOCAL. */
typedef struct {
    double values[SUM_COUNT_WITH_FOCAL];
} ResidualSums;

/* Likewise, but only sums each attempt's residuals at its guess. There must be an attempt. */
void align_sum_with_focal(Aligner *aligner, DeviceQueue *queue, const Attempt *attempts,
                          size_t count, ResidualSums *sums);
/*
 * Takes back a fit's correction in those directions that the views hardly measure. If the images
 * are unlike, the colour has pulled it at random, so all of it is taken back.
 */
void fit_follow_guess_where_free(Fit *fit, const Attempt *attempt);
void aligner_free(Aligner *aligner);
