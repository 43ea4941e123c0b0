/*
 * Every convention gets a score for how closely its poses lay the frames on each other. That shows
 * a wrong one even if the camera moved by only a centimetre. If the given one scores well and best,
 * as it mostly does, we are done.
 *
 * Otherwise each pair is aligned by ICP (fits.c), which shows what score true poses would reach.
 * Another convention is taken only if it goes a good part of the way there, since rough poses score
 * a little better under some convention by chance. It must also beat the guess that the camera did
 * not move, because rough poses fit better under any convention that shrinks them.
 */
#include "check/verdict.h"

#include <stdlib.h>

#include "check/candidates.h"
#include "check/fits.h"

/* Scores count halvings of the typical residual; see cl/check/agreement.cl. */
#define CLEAR_LEAD 0.2
/* A mean residual of 2% of the depth. Poses that reach it in every pair need no further test. */
#define GOOD_SCORE 2.0
/* A lead is clear only if it is also this share of what the lesser score lacks. */
#define CLEAR_SHARE 0.4
/* Among only a few pairs, some convention does that by chance. */
#define CLEAR_SHARE_OF_FEW 0.55
enum { FEW_PAIRS = 3 };
/* The mean length of a plane's normals, if noise turns them by some 18 degrees. */
#define FLAT_SHARE 0.95

/* In depths of the scene: the longest step between frames, between views of a floor, in a rig. */
#define FRAMES_APART_MAX 3
#define PLANES_APART_MAX 30
#define RIG_APART_MAX 100

typedef struct {
    Candidates all;
    const Views *views;
    Fits fits;
    double reachable; /* the score of the fits, or 0 until they are found */
} Judge;

static bool beats(const Judge *judge, double score, double other)
{
    double share = judge->views->pair_count <= FEW_PAIRS ? CLEAR_SHARE_OF_FEW : CLEAR_SHARE;
    return score - other > fmax(CLEAR_LEAD, share * (judge->reachable - other));
}

/* The parts in which every convention that differs does clearly worse. */
static unsigned find_confirmed(const Judge *judge, const Candidate *chosen, unsigned open)
{
    if (!beats(judge, chosen->score, judge->all.still.score))
        return 0;
    unsigned confirmed = CONVENTION_ALL | CONVENTION_COLUMNS;
    for (const Candidate *own = judge->all.items; own < judge->all.items + CONVENTIONS; own++) {
        unsigned parts = conventions_differ(own->convention, chosen->convention);
        if (!(parts & ~open) && !beats(judge, chosen->score, own->score))
            confirmed &= ~parts;
    }
    return confirmed;
}

static bool is_plainly_good(const Judge *judge, const Candidate *given)
{
    double best = candidates_best(&judge->all, CONVENTION_ALL, NULL)->score;
    bool is_good = given->score > GOOD_SCORE && !beats(judge, best, given->score);
    for (int i = 0; i < judge->views->pair_count; i++)
        is_good &=
            !agreement_overlaps(&given->pairs[i]) || agreement_mean(&given->pairs[i]) > GOOD_SCORE;
    return is_good;
}

/* True poses win in nearly every pair, whereas rough ones win some and lose some. */
static bool wins_throughout(const Judge *judge, const Agreement *pairs, const Candidate *given)
{
    const double wins_per_loss = 4;
    double won = 0, lost = 0;
    for (int i = 0; i < judge->views->pair_count; i++) {
        double lead = agreement_score(&pairs[i]) - agreement_score(&given->pairs[i]);
        won += fmax(lead, 0);
        lost += fmax(-lead, 0);
    }
    return won > wins_per_loss * lost;
}

static Support support_for(const Judge *judge, const Candidate *candidate, size_t *recording)
{
    PoseSet poses = candidates_poses(&judge->all, candidate->convention, 1);
    return fits_judge(&judge->fits, &poses, candidate->pairs, recording);
}

/* True if shrinking the given positions moves them by little more than their own errors may. */
static bool may_be_jitter(const Judge *judge, double scale)
{
    PoseSet poses = candidates_poses(&judge->all, judge->all.given, 1);
    for (int i = 0; i < judge->views->pair_count; i++) {
        Transform pose = pair_pose(judge->views, i, &poses);
        if ((1 - scale) * transform_distance(&pose) > 1.5 * REACH_METRES)
            return false;
    }
    return scale < 1;
}

/* True if by the given poses, the cameras of most pairs are this many times their depth apart. */
static bool are_apart(const Judge *judge, double depths)
{
    const Views *views = judge->views;
    PoseSet poses = candidates_poses(&judge->all, judge->all.given, 1);
    int far = 0;
    for (int i = 0; i < views->pair_count; i++) {
        Transform pose = pair_pose(views, i, &poses);
        far +=
            transform_distance(&pose) > depths * views->thumbnails[views->pairs[i][0]].middle_depth;
    }
    return 2 * far > views->pair_count;
}

/* True if all that agrees by a convention is one plane. */
static bool shows_only_a_plane(const Judge *judge, const Candidate *candidate)
{
    Agreement sum = {0};
    for (int i = 0; i < judge->views->pair_count; i++)
        agreement_add(&sum, &candidate->pairs[i]);
    return sum.flat > FLAT_SHARE * sum.gain;
}

/* The best convention, but with the given unit unless another unit is clearly better. */
static const Candidate *find_leader(const Judge *judge, unsigned open)
{
    const Candidate *best = candidates_best(&judge->all, open, NULL);
    const Candidate *plain = candidates_best(&judge->all, open & ~(unsigned)CONVENTION_UNIT, NULL);
    return beats(judge, best->score, plain->score) ? best : plain;
}

static bool explains_more(const Judge *judge, double score, const Candidate *given)
{
    return beats(judge, score, given->score) && beats(judge, score, judge->all.still.score);
}

/* `support` is that of the given convention. The verdict stays as it is if no other fits. */
static bool try_others(Judge *judge, const Candidate *given, Support support, unsigned open,
                       Verdict *verdict, Error *error)
{
    bool is_stated =
        beats(judge, find_leader(judge, CONVENTION_ALL)->score, find_leader(judge, open)->score);
    open = is_stated ? CONVENTION_ALL : open;
    const Candidate *leader = find_leader(judge, open);
    double scale = pow(10, leader->convention.unit_power - given->convention.unit_power);
    if (!explains_more(judge, leader->score, given) || may_be_jitter(judge, scale) ||
        !wins_throughout(judge, leader->pairs, given) ||
        support_for(judge, leader, &(size_t){0}) != POSES_SUPPORTED)
        return true;
    /*
     * Cameras that look away from each other share their floor under some wrong convention. So a
     * plane alone puts what is unstated in doubt, but settles nothing.
     */
    if (support == POSES_UNTESTED && judge->views->is_across && shows_only_a_plane(judge, leader)) {
        if (!is_stated)
            *verdict = (Verdict){.kind = VERDICT_SEVERAL_FIT,
                                 .best = leader->convention,
                                 .rival = given->convention};
        return true;
    }
    ScaleScores scales;
    if (!candidates_score_scales(&judge->all, leader, &scales, error))
        return false;
    bool keeps_unit = leader->convention.unit_power == given->convention.unit_power;
    bool shows_unit = keeps_unit || beats(judge, leader->score, scales.without_positions);
    /* Another unit is no answer if twice or half of it would fit better. */
    bool has_other_scale = beats(judge, scales.best, leader->score) ||
                           (!keeps_unit && fabs(log2(scales.scale)) > 0.75);
    /* If the camera only turned, no unit shows, and poses that the frames support may stand. */
    if (shows_unit ? has_other_scale : support != POSES_UNTESTED)
        return true;
    const Candidate *rival =
        candidates_best(&judge->all, keeps_unit ? open & ~(unsigned)CONVENTION_UNIT : open, leader);
    bool is_alone = shows_unit && beats(judge, leader->score, rival->score);
    *verdict = (Verdict){.kind = is_alone ? VERDICT_OTHER_FITS : VERDICT_SEVERAL_FIT,
                         .best = leader->convention,
                         .rival = rival->convention,
                         .confirmed = find_confirmed(judge, leader, open)};
    return true;
}

/* Positions in inches, or from photos alone, have a scale that no convention has. */
static bool try_scales(Judge *judge, const Candidate *given, Verdict *verdict, Error *error)
{
    ScaleScores scales;
    if (!candidates_score_scales(&judge->all, given, &scales, error))
        return false;
    if (explains_more(judge, scales.best, given) &&
        beats(judge, scales.best, scales.without_positions) &&
        !may_be_jitter(judge, scales.scale) && wins_throughout(judge, scales.pairs, given))
        *verdict = (Verdict){.kind = VERDICT_OTHER_SCALE, .scale = scales.scale};
    return true;
}

/* Rough poses in a small unit fit by no convention, but put the cameras absurdly far apart. */
static void judge_distances(const Judge *judge, const Candidate *best, Verdict *verdict)
{
    double limit = shows_only_a_plane(judge, best) ? PLANES_APART_MAX : FRAMES_APART_MAX;
    if (judge->views->is_one_instant && are_apart(judge, RIG_APART_MAX))
        verdict->kind = VERDICT_TOO_FAR_APART;
    else if (best->score > fmax(judge->all.still.score, 0) + CLEAR_LEAD && are_apart(judge, limit))
        *verdict = (Verdict){
            .kind = VERDICT_SEVERAL_FIT, .best = best->convention, .rival = judge->all.given};
}

static bool decide(Judge *judge, unsigned open, Verdict *verdict, Error *error)
{
    const Candidate *given = candidates_best(&judge->all, 0, NULL);
    const Candidate *best = candidates_best(&judge->all, CONVENTION_ALL, NULL);
    /* A floor scores well under any turn about the vertical, which only standing still exposes. */
    bool is_good = is_plainly_good(judge, given);
    if (is_good && !beats(judge, judge->all.still.score, given->score)) {
        verdict->confirmed = find_confirmed(judge, given, open);
        return true;
    }
    PoseSet given_poses = candidates_poses(&judge->all, given->convention, 1);
    PoseSet best_poses = candidates_poses(&judge->all, best->convention, 1);
    judge->fits.still = judge->all.still.pairs;
    if (!fits_find(&judge->fits, &judge->all.gauge, &given_poses, &best_poses, error))
        return false;
    judge->reachable = fits_best_score(&judge->fits);
    Support support = support_for(judge, given, &verdict->recording);
    verdict->kind = support == POSES_CONTRADICTED ? VERDICT_CONTRADICTED : VERDICT_STANDS;
    verdict->is_untested = support == POSES_UNTESTED;
    verdict->confirmed = support == POSES_SUPPORTED ? find_confirmed(judge, given, open) : 0;
    if (is_good)
        return true;
    if (!try_others(judge, given, support, open, verdict, error))
        return false;
    if (conventions_differ(verdict->best, judge->all.given))
        return true;
    if (support == POSES_UNTESTED)
        judge_distances(judge, best, verdict);
    /* A room's corners look alike, so a few views that do not overlap may fit at some scale. */
    return (support == POSES_UNTESTED && !judge->views->is_video) ||
           try_scales(judge, given, verdict, error);
}

bool verdict_find(DeviceQueue *queue, const Views *views, PoseConvention given, unsigned open,
                  Verdict *verdict, Error *error)
{
    *verdict = (Verdict){.best = given};
    Judge *judge = calloc(1, sizeof *judge);
    if (!judge)
        return fail_memory(error);
    judge->all.gauge = (Gauge){.queue = queue, .views = views};
    judge->views = judge->all.views = views;
    judge->all.given = given;
    bool ok = candidates_score(&judge->all, error) && decide(judge, open, verdict, error);
    gauge_free(&judge->all.gauge);
    free(judge);
    return ok;
}
