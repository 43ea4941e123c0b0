/*
 * The focal length is a seventh unknown of dense alignment, and the six of the pose are eliminated
 * by the Schur complement. Depth and colour each get a pose of their own in that, as the two images
 * are seldom taken at quite the same moment.
 */
#include "graph/focal_pairs.h"

/* This share of the largest eigenvalue holds the motions that a cue leaves free. */
#define DAMPING_FRACTION 1e-6
/* Variances alone would overrate depth, whose errors are smooth; see cl/track/step.cl. */
#define COLOR_WEIGHT 4

typedef struct {
    double gradient, hessian;
    Twist pose_by_focal;
} Reduced;

/* `kind` is SUM_GEOMETRIC_TERM or SUM_PHOTOMETRIC_TERM. */
static Reduced eliminate_pose(const ResidualSums *sums, size_t kind, double weight, double depth)
{
    const double *term = sums->values + kind;
    const double *focal = sums->values + SUM_COUNT + kind / TERM_SIZE * FOCAL_SIZE;
    const double scales[DOF] = {1, 1, 1, depth, depth, depth};
    Symmetric hessian;
    for (int i = 0; i < DOF; i++)
        for (int k = 0; k <= i; k++)
            hessian.m[i][k] = hessian.m[k][i] =
                term[TERM_HESSIAN + TRIANGLE(i, k)] * scales[i] * scales[k];
    Spectrum spectrum = spectrum_of(hessian, DOF);
    Reduced reduced = {.gradient = weight * focal[FOCAL_GRADIENT],
                       .hessian = weight * focal[FOCAL_HESSIAN]};
    double largest = spectrum.values[DOF - 1];
    for (int n = 0; n < DOF && largest > 0; n++) {
        const double *axis = spectrum.vectors[n];
        double coupling = 0, gradient = 0;
        for (int i = 0; i < DOF; i++) {
            coupling += axis[i] * scales[i] * focal[FOCAL_COUPLING + i];
            gradient += axis[i] * scales[i] * term[TERM_GRADIENT + i];
        }
        double follows = -coupling / (spectrum.values[n] + DAMPING_FRACTION * largest);
        reduced.gradient += weight * follows * gradient;
        reduced.hessian += weight * follows * coupling;
        for (int i = 0; i < DOF; i++)
            reduced.pose_by_focal.along[i] += follows * axis[i];
    }
    return reduced;
}

/* Colour that is not registered with the depth would show its own camera's focal length. */
static void take_sums(FocalPair *pair, const ResidualSums *sums, const Attempt *attempt)
{
    const Residue *residue = &attempt->residue;
    Reduced depth =
        eliminate_pose(sums, SUM_GEOMETRIC_TERM, 1.0 / residue->geometric_variance, attempt->depth);
    Reduced color = eliminate_pose(
        sums, SUM_PHOTOMETRIC_TERM,
        COLOR_WEIGHT * attempt->color_registration / residue->photometric_variance, attempt->depth);
    pair->gradient = depth.gradient + color.gradient;
    pair->hessian = depth.hessian + color.hessian;
    pair->pose_by_focal = color.hessian > depth.hessian ? color.pose_by_focal : depth.pose_by_focal;
}

void focal_pairs_align(FocalPairs *pairs, int level)
{
    const KeyFrames *keys = pairs->keys;
    FocalPair *items = pairs->items;
    Attempt *attempts = pairs->attempts;
    size_t count = pairs->count;
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        const Proposal *own = &items[i].proposal;
        attempts[i] = pair_attempt(keys, own->pair, &own->frame_from_model, level);
        attempts[i].residue = level == 0 ? items[i].fit.residue : (Residue){0};
    }
    align(&pairs->aligner, pairs->queue, attempts, count, pairs->fits);
    for (size_t i = 0; i < count; i++) {
        items[i].fit = pairs->fits[i];
        attempts[i].frame_from_model = items[i].proposal.frame_from_model =
            items[i].fit.frame_from_model;
        attempts[i].residue = items[i].fit.residue;
        attempts[i].level = 0;
    }
    align_sum_with_focal(&pairs->aligner, pairs->queue, attempts, count, pairs->sums);
    for (size_t i = 0; i < count; i++)
        take_sums(&items[i], &pairs->sums[i], &attempts[i]);
}

void focal_pairs_refocus(FocalPairs *pairs, double step)
{
    Registration *registration = pairs->registration;
    float factor = (float)exp(step);
    pairs->logarithm += step;
    key_frames_refocus(pairs->keys, factor);
    for (size_t key = 0; key < registration->feature_count; key++)
        for (int i = 0; i < 2 * FEATURES_MAX; i++)
            registration->features[key].places[i / FEATURES_MAX][i % FEATURES_MAX] /= factor;
    for (FocalPair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        Proposal *own = &pair->proposal;
        Twist twist = pair->pose_by_focal;
        for (int i = 0; i < DOF; i++)
            twist.along[i] *= step;
        Transform change = motion_of(&twist, pairs->keys->items[own->pair.model].depth);
        own->frame_from_model = transform_compose(&change, &own->frame_from_model);
    }
}

const FocalPair *focal_pairs_find(const FocalPairs *pairs, KeyPair keys)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (pairs_have_same_keys(pairs->items[i].proposal.pair, keys))
            return &pairs->items[i];
    return NULL;
}
