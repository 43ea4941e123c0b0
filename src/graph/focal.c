/*
 * A wrong focal length stretches each view sideways, so two views that are turned against each
 * other fit by no rigid motion. We align such pairs, and seek the root of their summed gradient by
 * the secant method. Gauss-Newton would take noise for curvature, and so find that even a bare wall
 * shows the focal length.
 */
#include "graph/focal.h"

#include <sys/param.h>

#include "graph/focal_choice.h"
#include "text/number.h"

/* A pair that is turned this far shows the focal length well, and still overlaps. */
#define TURN_ENOUGH_RADIANS 0.2

/* Steps of the focal length's logarithm. The first must be long enough to show a curvature. */
enum { STEPS_MAX = 12 };
#define STEP_MAX 0.25
#define FIRST_STEP_MIN 0.02
#define CONVERGED_STEP 0.004
/* A step over more of the room between the two signs gives way to bisection. */
#define ROOM_MAX_FRACTION 0.8
/* The curvature as a share of the Gauss-Newton Hessian: at first, and the least that counts. */
#define CURVATURE_FIRST_FRACTION 0.4
#define CURVATURE_MIN_FRACTION 0.1
/* Pairs that were chosen at a focal length this far off are chosen again. */
#define STALE_CHANGE 0.12
/* If a search leads nowhere, it starts again from each of these factors. */
static const double other_starts[] = {0.7, 1.45, 0.5};
/* No camera lies further from the stand-in, whose view is 57 degrees wide. */
#define FACTOR_MAX 4.0

/* A real pair's gradient errs by about this many roots of its Hessian. That counts as one pair. */
#define SCATTER_PRIOR 1.3
#define ROBUST_WIDTH_DEVIATIONS 2.5
/*
 * A sensor bends all of its images alike, so this share of the pairs' scatter does not average out.
 * Registered colour is a second witness against that.
 */
#define COMMON_FRACTION_BY_DEPTH 1.0
#define COMMON_FRACTION_WITH_COLOR 0.3

static bool counts(const FocalPair *pair)
{
    return pair->hessian > 0 && fit_is_roughly_right(&pair->fit);
}

/* The first alignment, after which the pairs that fit nothing are dropped. */
static void start_pairs(FocalPairs *pairs)
{
    focal_pairs_align(pairs, 2);
    size_t kept = 0;
    for (FocalPair *own = pairs->items; own < pairs->items + pairs->count; own++) {
        own->curvature = CURVATURE_FIRST_FRACTION * own->hessian;
        if (counts(own))
            pairs->items[kept++] = *own;
    }
    pairs->count = kept;
}

typedef struct {
    double step;               /* of the logarithm, to where the pairs' gradients cancel */
    double deviation, scatter; /* of that, and of what one pair would give */
} Root;

static double misfit_of(const FocalPair *pair, double step)
{
    return (pair->gradient + pair->curvature * step) / sqrt(pair->hessian);
}

/* Iteratively reweighted, with Cauchy's weights at a scale from the median misfit. */
static Root find_root(const FocalPairs *pairs)
{
    enum { ITERATIONS = 6 };
    const double median_to_deviation = 1.48;
    Root root = {0, INFINITY, INFINITY};
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        double misfits[FOCAL_PAIRS_MAX], gradient = 0, curvature = 0, hessian = 0, variance = 0;
        size_t count = 0;
        for (const FocalPair *own = pairs->items; own < pairs->items + pairs->count; own++)
            if (counts(own))
                misfits[count++] = fabs(misfit_of(own, root.step));
        if (count == 0)
            break;
        double seen = median_to_deviation * numbers_median(misfits, count);
        double scale = sqrt((SCATTER_PRIOR * SCATTER_PRIOR + (double)(count - 1) * seen * seen) /
                            (double)count);
        for (const FocalPair *own = pairs->items; own < pairs->items + pairs->count; own++) {
            if (!counts(own))
                continue;
            double weight =
                1 / (1 + pow(misfit_of(own, root.step) / (ROBUST_WIDTH_DEVIATIONS * scale), 2));
            gradient += weight * own->gradient;
            curvature += weight * own->curvature;
            hessian += weight * own->hessian;
            variance += weight * weight * own->hessian;
        }
        root.step = -gradient / fmax(curvature, CURVATURE_MIN_FRACTION * hessian);
        root.deviation = curvature > CURVATURE_MIN_FRACTION * hessian
                             ? scale * sqrt(variance) / curvature
                             : INFINITY;
        root.scatter = root.deviation * sqrt((double)count) * fmin(seen / scale, 1);
    }
    return root;
}

static void take_step(FocalPairs *pairs, double step)
{
    double before[FOCAL_PAIRS_MAX] = {0};
    for (size_t i = 0; i < pairs->count; i++)
        before[i] = pairs->items[i].gradient;
    focal_pairs_refocus(pairs, step);
    focal_pairs_align(pairs, fabs(step) > STALE_CHANGE / 2 ? 1 : 0);
    for (size_t i = 0; i < pairs->count && fabs(step) >= CONVERGED_STEP; i++)
        pairs->items[i].curvature = (pairs->items[i].gradient - before[i]) / step;
}

/*
 * Robust weights flatten the gradient far from the root. So the steps grow until its sign changes,
 * and then stay between the nearest places of each sign. False if it does not converge.
 */
static bool approach_root(FocalPairs *pairs)
{
    double low = -INFINITY, high = INFINITY, last = 0;
    for (int steps = 0; steps < STEPS_MAX && fabs(pairs->logarithm) < log(FACTOR_MAX); steps++) {
        Root root = find_root(pairs);
        double here = pairs->logarithm, step = root.step;
        if (step == 0)
            return false;
        if (steps > 0 && isfinite(root.deviation) &&
            fabs(step) < fmax(CONVERGED_STEP, fmin(root.deviation, FIRST_STEP_MIN)))
            return true;
        *(step > 0 ? &low : &high) = here;
        double room = high - low, least = isfinite(root.deviation) ? 0 : 2 * last;
        if (isfinite(room))
            last = fabs(step) < ROOM_MAX_FRACTION * room ? fabs(step) : room / 2;
        else
            last = fmin(fmax(fabs(step), steps == 0 ? FIRST_STEP_MIN : least), STEP_MAX);
        take_step(pairs, copysign(last, step));
    }
    return false;
}

/* Keeps the pairs that registration would take for links. */
static bool keep_verified(FocalPairs *pairs, Error *error)
{
    Proposal all[FOCAL_PAIRS_MAX];
    Links links = {0};
    for (size_t i = 0; i < pairs->count; i++)
        all[i] = pairs->items[i].proposal;
    bool ok = verify_proposals(pairs->keys, &(Proposals){all, pairs->count}, PROPOSED_BY_POSES,
                               pairs->queue, &links, error);
    for (size_t i = 0; i < links.count; i++)
        pairs->items[i] = *focal_pairs_find(pairs, links.items[i].pair);
    pairs->count = links.count;
    free(links.items);
    return ok;
}

/* Of the pairs that are turned enough, the earliest. Until there is one, the most turned. */
static bool is_handier(const Proposal *one, const Proposal *other)
{
    if (fmin(proposal_turn(one), proposal_turn(other)) < TURN_ENOUGH_RADIANS)
        return proposal_turn(one) > proposal_turn(other);
    return MAX(one->pair.model, one->pair.frame) < MAX(other->pair.model, other->pair.frame);
}

static FocalEstimate estimate_of(const FocalPairs *pairs)
{
    Root root = find_root(pairs);
    double logarithm = pairs->logarithm + root.step;
    if (!isfinite(root.deviation) || fabs(logarithm) > log(FACTOR_MAX))
        return FOCAL_UNKNOWN;
    const FocalPair *best = pairs->items;
    for (const FocalPair *own = best; own < pairs->items + pairs->count; own++)
        best = is_handier(&own->proposal, &best->proposal) ? own : best;
    const KeyFrame *one = &pairs->keys->items[best->proposal.pair.model],
                   *other = &pairs->keys->items[best->proposal.pair.frame];
    bool has_color = one->pyramid.has_color,
         is_registered = key_frames_color_registration(pairs->keys) > 0.5;
    double fraction =
        has_color && is_registered ? COMMON_FRACTION_WITH_COLOR : COMMON_FRACTION_BY_DEPTH;
    return (FocalEstimate){.factor = exp(logarithm),
                           .chance = root.deviation,
                           .common = fraction * root.scatter,
                           .has_unregistered_color = has_color && !is_registered,
                           .telling = {one->sequence, other->sequence}};
}

static bool search_from(FocalPairs *pairs, double start, FocalEstimate *estimate, Error *error)
{
    enum { CHOICES_MAX = 3 };
    focal_pairs_refocus(pairs, log(start) - pairs->logarithm);
    bool is_connected, has_converged = false, is_stale = true;
    for (int choices = 0; choices < CHOICES_MAX && is_stale; choices++) {
        double chosen_at = pairs->logarithm;
        if (!focal_pairs_choose(pairs, &is_connected, error))
            return false;
        estimate->is_unturned = is_connected && pairs->count == 0 && !isfinite(estimate->chance);
        start_pairs(pairs);
        has_converged = approach_root(pairs);
        is_stale = fabs(pairs->logarithm - chosen_at) > STALE_CHANGE &&
                   fabs(pairs->logarithm) < log(FACTOR_MAX) &&
                   !(has_converged && pairs->count >= pairs->keys->count);
    }
    if (!has_converged)
        return true;
    if (!keep_verified(pairs, error))
        return false;
    FocalEstimate own = estimate_of(pairs);
    *estimate = own.chance < estimate->chance ? own : *estimate;
    return true;
}

bool focal_estimate(KeyFrames *keys, Registration *registration, bool is_near, DeviceQueue *queue,
                    FocalEstimate *estimate, Error *error)
{
    *estimate = FOCAL_UNKNOWN;
    if (keys->count < 2)
        return true;
    FocalPairs *pairs = calloc(1, sizeof *pairs);
    if (!pairs)
        return fail_memory(error);
    pairs->keys = keys;
    pairs->registration = registration;
    pairs->queue = queue;
    bool ok = search_from(pairs, 1, estimate, error);
    for (size_t i = 0; ok && i < COUNT_OF(other_starts) && !is_near && !estimate->is_unturned &&
                       estimate->chance > FOCAL_NEAR;
         i++)
        ok = search_from(pairs, other_starts[i], estimate, error);
    ok = queue_finish(queue, ok ? error : &(Error){0}) && ok;
    aligner_free(&pairs->aligner);
    free(pairs);
    return ok;
}
