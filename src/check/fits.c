/*
 * Good poses may be too rough to make frames agree, but a pose that does lies near each of them. So
 * a pair contradicts its given pose if no fit near that pose agrees, or if a fit further away
 * agrees far better. Noise, people who move and a poor calibration lower all of a pair's scores
 * alike.
 */
#include "check/fits.h"

/* The one pose of a fixed camera has no error from frame to frame, but its stand may sway. */
#define FIXED_REACH_SHARE 0.25

/* Mean scores. A quarter of the image may move, and the rest still scores above the first. */
#define AGREEING_MEAN 0.75
#define CLOSE_MEAN 2.5
#define FAR_BETTER 1.0
#define MOVED_LEAD 0.3
/* More than stray readings at edges account for. */
#define VIOLATED_SHARE_MIN 0.02

/* Pairs that are close in time pass under any poses, so a minority of contradictions suffices. */
#define CONTRADICTED_SHARE 0.25
/* A person may fill a small overlap, so shortfall times share of overlap must add up to this. */
#define EVIDENCE_MIN 0.8

bool fits_find(Fits *fits, Gauge *gauge, const PoseSet *given, const PoseSet *other, Error *error)
{
    const Views *views = fits->views = gauge->views;
    for (int pair = 0; pair < views->pair_count; pair++) {
        Transform starts[FIT_STARTS] = {transform_identity(), pair_pose(views, pair, other)};
        for (int i = 2; i < FIT_STARTS; i++)
            starts[i] = pair_pose(views, pair, given);
        for (int i = 0; i < 6; i++)
            starts[3 + i].m[i / 2][3] += (i % 2 - 0.5) * REACH_METRES;
        for (int i = 0; i < FIT_STARTS; i++)
            if (!gauge_add(gauge, pair, &starts[i], error))
                return false;
        gauge_only_shift(gauge);
    }
    if (!gauge_align(gauge, fits->poses, error))
        return false;
    for (int i = 0; i < views->pair_count * FITS_PER_PAIR; i++)
        if (!gauge_add(gauge, i / FITS_PER_PAIR, &fits->poses[i], error))
            return false;
    return gauge_measure(gauge, fits->agreements, error);
}

static const Agreement *best_of(const Fits *fits, int pair)
{
    const Agreement *all = &fits->agreements[(size_t)pair * FITS_PER_PAIR], *best = all;
    for (int i = 1; i < FITS_PER_PAIR; i++)
        best = agreement_score(&all[i]) > agreement_score(best) ? &all[i] : best;
    return best;
}

double fits_best_score(const Fits *fits)
{
    Agreement sum = {0};
    for (int pair = 0; pair < fits->views->pair_count; pair++)
        agreement_add(&sum, best_of(fits, pair));
    return agreement_score(&sum);
}

/* `share` scales the reach. */
static bool is_within_reach(const Transform *a, const Transform *b, double share)
{
    double apart =
        hypot(hypot(a->m[0][3] - b->m[0][3], a->m[1][3] - b->m[1][3]), a->m[2][3] - b->m[2][3]);
    /* An error in one camera's rotation also displaces the other, in proportion to its distance. */
    return turn_between(a, b) <= share * REACH_RADIANS &&
           apart <= share * REACH_METRES + REACH_RADIANS / 2 * transform_distance(a);
}

/* By how much the best score near `pose` falls short, or 0 if that is no contradiction. */
static double shortfall_of(const Fits *fits, int pair, const Transform *pose, const Agreement *own,
                           double reach)
{
    for (int i = pair * FITS_PER_PAIR; i < (pair + 1) * FITS_PER_PAIR; i++) {
        const Agreement *fit = &fits->agreements[i];
        if (agreement_overlaps(fit) && is_within_reach(pose, &fits->poses[i], reach) &&
            agreement_mean(fit) > agreement_mean(own))
            own = fit;
    }
    double near = agreement_mean(own), best = agreement_score(best_of(fits, pair));
    /* A round thing fits itself far better than from another side, but nothing is violated there.
     */
    bool is_outdone = best > CLOSE_MEAN && best > near + FAR_BETTER &&
                      own->violated > VIOLATED_SHARE_MIN * own->scored;
    bool is_short = near < AGREEING_MEAN || is_outdone;
    return is_short ? fmax(best, CLOSE_MEAN) - near : 0;
}

/* True if the two frames are plainly taken from nearly the same place, though not the very same. */
static bool are_neighbours(const Fits *fits, int pair)
{
    const Transform still = transform_identity();
    const Agreement *best = best_of(fits, pair);
    const Transform *pose = &fits->poses[best - fits->agreements];
    return agreement_score(best) >
               fmax(CLOSE_MEAN, agreement_score(&fits->still[pair]) + MOVED_LEAD) &&
           is_within_reach(&still, pose, 1);
}

typedef struct {
    int overlapping, contradicted;
    double evidence; /* of the contradicted ones */
    int parted;      /* neighbours that do not overlap by their poses */
} Tally;

/* Rooms repeat themselves, so parted pairs count only beside others, or if a video has many. */
static double share_contradicted(Tally tally, const Views *views)
{
    enum { PARTED_MIN = 3 };
    bool is_contradicted = tally.evidence > (views->is_one_instant ? 0 : EVIDENCE_MIN);
    if (!is_contradicted && !(views->is_video && tally.parted >= PARTED_MIN))
        return 0;
    return (tally.contradicted + tally.parted) / (double)(tally.overlapping + tally.parted);
}

static bool are_all_the_same(const Views *views, const PoseSet *poses)
{
    const Transform still = transform_identity();
    for (int pair = 0; pair < views->pair_count; pair++) {
        Transform pose = pair_pose(views, pair, poses);
        if (!is_within_reach(&still, &pose, 1e-4))
            return false;
    }
    return true;
}

Support fits_judge(const Fits *fits, const PoseSet *poses, const Agreement *own, size_t *recording)
{
    const Views *views = fits->views;
    Tally tallies[VIEWS_CHECKED_MAX] = {0}; /* for each view, that of its recording */
    bool is_supported = false;
    double reach = are_all_the_same(views, poses) ? FIXED_REACH_SHARE : 1;
    for (int pair = 0; pair < views->pair_count; pair++) {
        Transform pose = pair_pose(views, pair, poses);
        Tally one = {.overlapping = agreement_overlaps(&own[pair])};
        if (one.overlapping)
            one.evidence = shortfall_of(fits, pair, &pose, &own[pair], reach) * own[pair].scored /
                           own[pair].tried;
        one.contradicted = one.evidence > 0;
        one.parted = !one.overlapping && are_neighbours(fits, pair);
        is_supported |= one.overlapping && !one.contradicted;
        for (int i = 0; i < views->count; i++) {
            size_t whose = views->items[i].recording;
            if (whose != views->items[views->pairs[pair][0]].recording &&
                whose != views->items[views->pairs[pair][1]].recording)
                continue;
            tallies[i].overlapping += one.overlapping;
            tallies[i].contradicted += one.contradicted;
            tallies[i].evidence += one.evidence;
            tallies[i].parted += one.parted;
        }
    }
    double worst = 0;
    for (int i = 0; i < views->count; i++) {
        double share = share_contradicted(tallies[i], views);
        *recording = share >= worst ? views->items[i].recording : *recording;
        worst = fmax(worst, share);
    }
    if (worst >= CONTRADICTED_SHARE)
        return POSES_CONTRADICTED;
    return is_supported ? POSES_SUPPORTED : POSES_UNTESTED;
}
