/*
 * Each fit is judged from both ends, as either view may see through what the other holds solid.
 * Walls, floors and corners fit each other all over a building, so a fit that is to show which
 * place this is must rest on features, or on the clutter before the shell.
 */
#include "graph/verify.h"

#include "graph/free_space.h"

enum { BATCH = 256 };

/* What the two views say together. As bounds, they cap the violations and floor all else. */
typedef struct {
    double shared, match_ratio, inlier_ratio, violation_ratio;
    double clutter_shared, clutter_violation_ratio;
    double ncc, gradient_ncc;
} Scores;

/* What the poses suggest need only be no worse than odometry. */
static const Scores when_posed = {.shared = 0.1,
                                  .inlier_ratio = 0.6,
                                  .violation_ratio = 0.1,
                                  .clutter_violation_ratio = 1,
                                  .ncc = 0.6,
                                  .gradient_ncc = 0.1};
/* A match must be all but perfect by its shape alone. Features allow for things that have moved. */
static const Scores by_shape_alone = {.shared = 0.15,
                                      .match_ratio = 0.65,
                                      .inlier_ratio = 0.7,
                                      .violation_ratio = 0.02,
                                      .clutter_shared = 0.025,
                                      .clutter_violation_ratio = 0.04,
                                      .ncc = 0.8,
                                      .gradient_ncc = 0.3};
static const Scores with_many_features = {.shared = 0.05,
                                          .inlier_ratio = 0.5,
                                          .violation_ratio = 0.12,
                                          .clutter_violation_ratio = 1,
                                          .ncc = 0.5,
                                          .gradient_ncc = 0.1};

/*
 * A rig's cameras are far apart, so each has much in front that the other cannot see, and each
 * bends the scene in its own way. But they are meant to share a view, so much shared clutter will
 * do.
 */
#define RIG_INLIER_RATIO_MIN 0.35
static const Scores in_a_rig = {.shared = 0.3,
                                .match_ratio = 0.65,
                                .inlier_ratio = 0.6,
                                .violation_ratio = 0.09,
                                .clutter_shared = 0.15,
                                .clutter_violation_ratio = 0.15,
                                .ncc = 0.8,
                                .gradient_ncc = 0.5};

/* Two of them cannot stand in one place, though they may see a round thing alike. */
#define RIG_APART_MIN_RADIANS 0.02

/* So many features show which place it is, even without clutter. */
enum { FEW_FEATURES = 6 };
/* The bounds ease in step with the features, up to so many. */
enum { MANY_FEATURES = 45 };
/* Gradients that correlate this well count as a few features. */
#define GRADIENT_NCC_CLEAR 0.5

/* An alignment that moves further has left its proposal behind. Given poses get twice as much. */
#define CORRECTION_MAX_RADIANS 0.15
/* Views that share all of their surface count as much as so many features. */
#define SHARED_STRENGTH 30
/* A fit with all the violations that are allowed has a quarter of the strength. */
#define VIOLATION_PENALTY 3

static Scores scores_of(const Fit *one, const Fit *other)
{
    return (Scores){/* A close view may share all of itself with a small part of a far one. */
                    .shared = sqrt(one->surface.shared * other->surface.shared),
                    .match_ratio = fmin(one->surface.match_ratio, other->surface.match_ratio),
                    /* One view often has things in front that the other cannot see. */
                    .inlier_ratio = fmax(one->surface.inlier_ratio, other->surface.inlier_ratio),
                    .violation_ratio =
                        fmax(one->surface.violation_ratio, other->surface.violation_ratio),
                    .clutter_shared = fmin(one->clutter.shared, other->clutter.shared),
                    .clutter_violation_ratio =
                        fmax(one->clutter.violation_ratio, other->clutter.violation_ratio),
                    .ncc = fmin(one->ncc, other->ncc),
                    .gradient_ncc = fmin(one->gradient_ncc, other->gradient_ncc)};
}

static double between(double first, double second, double share)
{
    return first + share * (second - first);
}

static Scores bounds_for(int features, const Scores *own)
{
    const Scores *a = &by_shape_alone, *b = &with_many_features;
    bool is_clear = own->gradient_ncc > GRADIENT_NCC_CLEAR && own->gradient_ncc < 1;
    double share = fmin(fmax(features, is_clear ? FEW_FEATURES : 0) / MANY_FEATURES, 1);
    return (Scores){between(a->shared, b->shared, share),
                    between(a->match_ratio, b->match_ratio, share),
                    between(a->inlier_ratio, b->inlier_ratio, share),
                    between(a->violation_ratio, b->violation_ratio, share),
                    features >= FEW_FEATURES ? 0 : a->clutter_shared,
                    features >= FEW_FEATURES && own->clutter_shared < a->clutter_shared
                        ? 1
                        : between(a->clutter_violation_ratio, b->clutter_violation_ratio, share),
                    between(a->ncc, b->ncc, share),
                    between(a->gradient_ncc, b->gradient_ncc, share)};
}

static bool meets(const Scores *own, const Scores *bounds, double registration)
{
    return own->shared >= bounds->shared && own->match_ratio >= bounds->match_ratio &&
           own->inlier_ratio >= bounds->inlier_ratio &&
           own->violation_ratio <= bounds->violation_ratio &&
           own->clutter_shared >= bounds->clutter_shared &&
           own->clutter_violation_ratio <= bounds->clutter_violation_ratio &&
           ncc_meets(own->ncc, bounds->ncc, registration) &&
           ncc_meets(own->gradient_ncc, bounds->gradient_ncc, registration);
}

static bool is_posed(Proposer proposer)
{
    return proposer == PROPOSED_BY_POSES || proposer == PROPOSED_BY_GIVEN;
}

static Scores bounds_in_rig(Scores bounds, const Scores *own, double registration)
{
    if (meets(own, &in_a_rig, registration))
        return in_a_rig;
    bounds.inlier_ratio = RIG_INLIER_RATIO_MIN;
    /* Nothing moves within an instant, however many features match. */
    bounds.clutter_violation_ratio =
        fmin(bounds.clutter_violation_ratio, in_a_rig.clutter_violation_ratio);
    return bounds;
}

/* Returns how much speaks for the fit, or 0 if it does not hold. */
static double strength_of(const Fit *fit, const Scores *scores, int features, Proposer proposer,
                          const KeyFrames *keys)
{
    double registration = key_frames_color_registration(keys);
    double reach = (proposer == PROPOSED_BY_GIVEN ? 2 : 1) * CORRECTION_MAX_RADIANS;
    Scores bounds = is_posed(proposer) ? when_posed : bounds_for(features, scores);
    bounds = keys->is_rig ? bounds_in_rig(bounds, scores, registration) : bounds;
    if (!meets(scores, &bounds, registration) || (is_posed(proposer) && fit->correction > reach))
        return 0;
    double strain = scores->violation_ratio / bounds.violation_ratio;
    return (features + SHARED_STRENGTH * scores->shared) / (1 + VIOLATION_PENALTY * strain);
}

/* Several proposals for a pair may end at one motion, which must not get a vote for each. */
static bool is_repeat(const Links *links, const Link *link, double depth)
{
    Transform inverse = transform_inverse(&link->frame_from_model);
    for (const Link *old = links->items; old && old < links->items + links->count; old++) {
        bool is_same = old->pair.model == link->pair.model;
        if (pairs_have_same_keys(old->pair, link->pair) &&
            motion_gap(&old->frame_from_model, is_same ? &link->frame_from_model : &inverse,
                       depth) < SAME_PROPOSAL_RADIANS)
            return true;
    }
    return false;
}

typedef struct {
    Aligner aligner;
    Attempt attempts[BATCH];
    Fit fits[BATCH], reversed[BATCH];
} Work;

/* If given poses hold the motions that two views leave free, the others are still worth a link. */
static bool may_be_partial(const KeyFrames *keys, KeyPair pair, Proposer proposer)
{
    return proposer == PROPOSED_BY_POSES && key_frames_trust_given(keys, pair.model, pair.frame);
}

static void align_both_ways(const KeyFrames *keys, const Proposal *proposals, size_t count,
                            Proposer proposer, DeviceQueue *queue, Work *work)
{
    int level = proposer == PROPOSED_BY_POSES ? 1 : 2;
    for (size_t i = 0; i < count; i++)
        work->attempts[i] =
            pair_attempt(keys, proposals[i].pair, &proposals[i].frame_from_model, level);
    align(&work->aligner, queue, work->attempts, count, work->fits);
    for (size_t i = 0; i < count; i++) {
        KeyPair pair = proposals[i].pair;
        if (keys->is_rig && work->fits[i].clutter.shared >= by_shape_alone.clutter_shared)
            free_space_settle(keys, pair, &work->fits[i], &work->aligner, queue);
        if (!fit_is_measured(&work->fits[i]) && may_be_partial(keys, pair, proposer))
            fit_follow_guess_where_free(&work->fits[i], &work->attempts[i]);
        Transform model_from_frame = transform_inverse(&work->fits[i].frame_from_model);
        Attempt *back = &work->attempts[i];
        *back =
            pair_attempt(keys, (KeyPair){pair.frame, pair.model}, &model_from_frame, NO_ITERATIONS);
        back->residue = residue_reversed(&work->fits[i].residue, &model_from_frame);
    }
    align(&work->aligner, queue, work->attempts, count, work->reversed);
}

/* Its strength is 0 if the fits of the batch's proposal number `at` do not hold. */
static Link judge(const KeyFrames *keys, const Proposal *proposal, Proposer proposer,
                  const Work *work, size_t at)
{
    const KeyFrame *model = &keys->items[proposal->pair.model],
                   *frame = &keys->items[proposal->pair.frame];
    const Fit *fit = &work->fits[at];
    Scores scores = scores_of(fit, &work->reversed[at]);
    int features = fit->correction <= CORRECTION_MAX_RADIANS ? proposal->features : 0;
    Link link = link_make(proposal->pair, &fit->frame_from_model, &fit->information, model->depth);
    bool is_in_one_place = keys->is_rig && !is_posed(proposer) && link.size < RIG_APART_MIN_RADIANS;
    if (!is_in_one_place &&
        (fit_is_measured(fit) || may_be_partial(keys, proposal->pair, proposer)))
        link.strength = strength_of(fit, &scores, features, proposer, keys);
    if (!fit_is_measured(fit))
        link_add_bridge(&link);
    /* Even the corners and edges of a box without any pattern give some features. */
    link.has_twins = proposer != PROPOSED_BY_GIVEN && features < MANY_FEATURES &&
                     model->outline.is_one_box && frame->outline.is_one_box;
    return link;
}

static bool is_ruled_out(const KeyFrames *keys, const Link *link, Work *work, DeviceQueue *queue)
{
    const KeyFrame *model = &keys->items[link->pair.model], *frame = &keys->items[link->pair.frame];
    Transform given;
    return key_frames_trust_given(keys, link->pair.model, link->pair.frame) &&
           given_motion(&frame->given, &model->given, &given) &&
           given_rules_out(&link->frame_from_model,
                           pair_attempt(keys, link->pair, &given, COARSEST), &work->aligner, queue);
}

bool verify_proposals(const KeyFrames *keys, const Proposals *proposals, Proposer proposer,
                      DeviceQueue *queue, Links *links, Error *error)
{
    Work *work = calloc(1, sizeof *work);
    if (!work)
        return fail_memory(error);
    bool ok = true;
    for (size_t i = 0; ok && i < proposals->count; i++) {
        size_t left = proposals->count - i;
        if (i % BATCH == 0)
            align_both_ways(keys, &proposals->items[i], left < BATCH ? left : BATCH, proposer,
                            queue, work);
        Link link = judge(keys, &proposals->items[i], proposer, work, i % BATCH);
        if (link.strength > 0 && !is_ruled_out(keys, &link, work, queue) &&
            !is_repeat(links, &link, keys->items[link.pair.model].depth))
            ok = ARRAY_APPEND(links->items, links->count, error, link);
    }
    ok = queue_finish(queue, ok ? error : &(Error){0}) && ok;
    aligner_free(&work->aligner);
    free(work);
    return ok;
}
