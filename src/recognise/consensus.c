/*
 * A rigid motion keeps distances, so two true matches lie equally far apart in both views. We grow
 * sets of matches that are all compatible in that way, as in Chen et al. 2022, "SC2-PCR", which
 * needs no random draws and copes with fewer true matches than RANSAC does. The motion is Horn's
 * (1987, "Closed-form solution of absolute orientation using unit quaternions").
 */
#include "recognise/consensus.h"

#include <stdint.h>
#include <string.h>

#include "base/bits.h"
#include "base/symmetric.h"
#include "base/vector.h"

enum { WORDS = MATCHES_MAX / 64, SEEDS = 24, REFITS = 3, MATCHES_MIN = 4 };

typedef struct {
    uint64_t words[WORDS];
} Set;

static bool has(const Set *set, size_t i)
{
    return set->words[i / 64] >> i % 64 & 1;
}

static void add(Set *set, size_t i)
{
    set->words[i / 64] |= (uint64_t)1 << i % 64;
}

static int count_common(const Set *a, const Set *b)
{
    int count = 0;
    for (int i = 0; i < WORDS; i++)
        count += bits_count(a->words[i] & b->words[i]);
    return count;
}

static double distance(const double a[3], const double b[3])
{
    return vector_length((double[3]){a[0] - b[0], a[1] - b[1], a[2] - b[2]});
}

static Transform fit_motion(const PointMatch *matches, size_t count, const Set *chosen)
{
    double from[3] = {0}, to[3] = {0}, s[3][3] = {0}, weights = 0;
    for (size_t n = 0; n < count; n++) {
        const PointMatch *match = &matches[n];
        double weight = has(chosen, n) ? 1 / (match->tolerance * match->tolerance) : 0;
        weights += weight;
        for (int i = 0; i < 3 && weight > 0; i++) {
            from[i] += weight * match->model[i];
            to[i] += weight * match->frame[i];
            for (int k = 0; k < 3; k++)
                s[i][k] += weight * match->model[i] * match->frame[k];
        }
    }
    for (int i = 0; i < 9; i++)
        s[i / 3][i % 3] -= from[i / 3] * to[i % 3] / weights;
    double trace = s[0][0] + s[1][1] + s[2][2];
    Symmetric horn = {.m[3][3] = trace};
    for (int i = 0; i < 3; i++) {
        horn.m[i][3] = horn.m[3][i] = s[(i + 1) % 3][(i + 2) % 3] - s[(i + 2) % 3][(i + 1) % 3];
        for (int k = 0; k < 3; k++)
            horn.m[i][k] = s[i][k] + s[k][i] - (i == k ? trace : 0);
    }
    Spectrum spectrum = spectrum_of(horn, 4);
    const double *q = spectrum.vectors[3];
    Transform motion =
        transform_from_quaternion((Quaternion){q[0], q[1], q[2], q[3]}, (double[3]){0});
    for (int i = 0; i < 3; i++)
        motion.m[i][3] = (to[i] - vector_dot(motion.m[i], from)) / weights;
    return motion;
}

static Set inliers_of(const PointMatch *matches, size_t count, const Transform *motion)
{
    Set inliers = {0};
    for (size_t n = 0; n < count; n++) {
        double moved[3];
        for (int i = 0; i < 3; i++)
            moved[i] = vector_dot(motion->m[i], matches[n].model) + motion->m[i][3];
        if (distance(moved, matches[n].frame) < matches[n].tolerance)
            add(&inliers, n);
    }
    return inliers;
}

/* From one match, it adds again and again the one that keeps the most others compatible. */
static Set grow_clique(const Set *compatible, size_t count, size_t seed)
{
    enum { SIZE_MAX_NEEDED = 8 };
    Set clique = {0}, open = compatible[seed];
    add(&clique, seed);
    for (int size = 1; size < SIZE_MAX_NEEDED; size++) {
        size_t best = count;
        for (int most = -1, i = 0; (size_t)i < count; i++) {
            int common = has(&open, (size_t)i) ? count_common(&open, &compatible[i]) : -1;
            best = common > most ? (size_t)i : best;
            most = common > most ? common : most;
        }
        if (best == count)
            break;
        add(&clique, best);
        for (int i = 0; i < WORDS; i++)
            open.words[i] &= compatible[best].words[i];
    }
    return clique;
}

/* Matches at one place, as of one corner on several levels, say nothing of each other. */
static void find_compatible(const PointMatch *matches, size_t count, Set *compatible)
{
    memset(compatible, 0, count * sizeof *compatible);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < i; k++) {
            double own = distance(matches[i].model, matches[k].model);
            double tolerance = 0.5 * (matches[i].tolerance + matches[k].tolerance);
            if (own > tolerance &&
                fabs(own - distance(matches[i].frame, matches[k].frame)) < tolerance) {
                add(&compatible[i], k);
                add(&compatible[k], i);
            }
        }
    }
}

static int count_places(const PointMatch *matches, size_t count, const Set *inliers)
{
    Set places = {0};
    for (size_t i = 0; i < count; i++) {
        bool is_new = has(inliers, i);
        for (size_t k = 0; k < i && is_new; k++)
            is_new = !has(&places, k) ||
                     distance(matches[i].model, matches[k].model) > matches[i].tolerance;
        if (is_new)
            add(&places, i);
    }
    return count_common(&places, &places);
}

int consensus_take(PointMatch *matches, size_t *count, Transform *frame_from_model)
{
    Set compatible[MATCHES_MAX], best = {0};
    find_compatible(matches, *count, compatible);
    int most = 0;
    for (size_t seed = 0, tried = 0; seed < *count && tried < SEEDS; seed++) {
        if (has(&best, seed))
            continue;
        tried++;
        Set inliers = grow_clique(compatible, *count, seed);
        Transform motion = transform_identity();
        int size = count_common(&inliers, &inliers);
        for (int i = 0; i < REFITS && size >= MATCHES_MIN; i++) {
            motion = fit_motion(matches, *count, &inliers);
            inliers = inliers_of(matches, *count, &motion);
            size = count_common(&inliers, &inliers);
        }
        if (size >= MATCHES_MIN && size > most) {
            most = size;
            best = inliers;
            *frame_from_model = motion;
        }
    }
    int places = count_places(matches, *count, &best);
    size_t left = 0;
    for (size_t i = 0; i < *count; i++)
        if (!has(&best, i))
            matches[left++] = matches[i];
    *count = left;
    return places;
}
