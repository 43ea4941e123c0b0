/*
 * Matching finds the views that are most alike, and those are turned least. So the matches first
 * join the key frames into a rough graph, whose poses then propose pairs that lie further apart.
 */
#include "graph/focal_choice.h"

#include <sys/param.h>

#include "text/number.h"

enum { PAIRS_BY_FEATURES = 2, PAIRS_BY_SHAPES = 1, PAIRS_BY_POSES = 2 };
/* So many features make a proposal sure. One that comes from none counts as if it had as many. */
enum { FEATURES_SURE = 16 };
/* A proposal without features must fit this well. */
#define INLIER_RATIO_MIN 0.75
/* A pair that is turned less shows nothing, and one that is turned further is no better. */
#define TURN_MIN_RADIANS 0.03
#define TURN_AMPLE_RADIANS 0.5

static double promise_of(const Proposal *proposal)
{
    int features = proposal->features ? proposal->features : FEATURES_SURE;
    return fmin(proposal_turn(proposal), TURN_AMPLE_RADIANS) *
           sqrt(MIN(features, 2 * FEATURES_SURE));
}

static int most_promising_first(const void *a, const void *b)
{
    const Proposal *first = a, *second = b;
    int order = numbers_compare(&(double){promise_of(second)}, &(double){promise_of(first)});
    return order ? order : memcmp(&first->pair, &second->pair, sizeof first->pair);
}

static bool join(PoseGraph *graph, const Proposal *proposal, Error *error)
{
    KeyPair pair = proposal->pair;
    return pose_graph_connects(graph, pair) ||
           pose_graph_add(graph,
                          link_make(pair, &proposal->frame_from_model, &(Spectrum){0},
                                    pose_graph_depth(graph, pair)),
                          error);
}

/* Aligns the proposals from `first` on. Only the best fit of each pair stays, if it is any good. */
static bool try_densely(FocalPairs *pairs, Proposals *proposals, size_t first, int level,
                        Error *error)
{
    const KeyFrames *keys = pairs->keys;
    Proposal *own = proposals->items + first;
    size_t count = MIN(proposals->count - first, FOCAL_PAIRS_MAX), kept = 0;
    for (size_t i = 0; i < count; i++)
        pairs->attempts[i] = pair_attempt(keys, own[i].pair, &own[i].frame_from_model, level);
    align(&pairs->aligner, pairs->queue, pairs->attempts, count, pairs->fits);
    double best = 0;
    for (size_t i = 0; i < count; i++) {
        const Fit *fit = &pairs->fits[i];
        bool is_rival = kept > 0 && pairs_have_same_keys(own[kept - 1].pair, own[i].pair);
        if (!fit_is_roughly_right(fit) ||
            fit->surface.inlier_ratio <= (is_rival ? best : INLIER_RATIO_MIN))
            continue;
        best = fit->surface.inlier_ratio;
        kept += !is_rival;
        own[kept - 1] = (Proposal){own[i].pair, fit->frame_from_model, 0};
    }
    proposals->count = first + kept;
    for (size_t i = 0; i < kept; i++)
        if (!join(&pairs->registration->graph, &own[i], error))
            return false;
    return true;
}

static bool propose(FocalPairs *pairs, Proposer proposer, int count, Proposals *proposals,
                    Error *error)
{
    PairRequest request = {proposer, count, .seeks_loops = proposer == PROPOSED_BY_POSES,
                           .skipped_piece = NO_KEY};
    return registration_propose(pairs->registration, &request, pairs->queue, proposals, error);
}

static bool join_by_features(FocalPairs *pairs, Proposals *proposals, Error *error)
{
    bool ok = propose(pairs, PROPOSED_BY_FEATURES, PAIRS_BY_FEATURES, proposals, error);
    for (size_t i = 0; ok && i < proposals->count; i++)
        ok = proposals->items[i].features < FEATURES_SURE ||
             join(&pairs->registration->graph, &proposals->items[i], error);
    return ok;
}

/* Frames that follow each other may be near enough to be aligned from no motion. */
static bool join_neighbours(FocalPairs *pairs, Proposals *proposals, Error *error)
{
    const KeyFrame *keys = pairs->keys->items;
    size_t first = proposals->count;
    for (int key = 1; (size_t)key < pairs->keys->count; key++) {
        Proposal still = {{key - 1, key}, transform_identity(), 0};
        if (keys[key].instant == keys[key - 1].instant &&
            !pose_graph_connects(&pairs->registration->graph, still.pair) &&
            !ARRAY_APPEND(proposals->items, proposals->count, error, still))
            return false;
    }
    return proposals->count == first || try_densely(pairs, proposals, first, COARSEST, error);
}

static bool join_by_shapes(FocalPairs *pairs, Proposals *proposals, Error *error)
{
    size_t first = proposals->count;
    return propose(pairs, PROPOSED_BY_SHAPES, PAIRS_BY_SHAPES, proposals, error) &&
           (proposals->count == first || try_densely(pairs, proposals, first, 2, error));
}

/* The graph is a forest, so it has a link for each key frame but the first of each piece. */
static bool is_mostly_connected(const PoseGraph *graph)
{
    return 2 * graph->links.count >= graph->count;
}

static void take_most_promising(FocalPairs *pairs, Proposals *proposals)
{
    size_t most = MIN(MAX(pairs->keys->count * 3 / 2, 3), FOCAL_PAIRS_MAX);
    if (proposals->count)
        qsort(proposals->items, proposals->count, sizeof(Proposal), most_promising_first);
    pairs->count = 0;
    for (size_t i = 0; i < proposals->count && pairs->count < most; i++) {
        const Proposal *own = &proposals->items[i];
        if (proposal_turn(own) >= TURN_MIN_RADIANS && !focal_pairs_find(pairs, own->pair))
            pairs->items[pairs->count++] = (FocalPair){.proposal = *own};
    }
}

bool focal_pairs_choose(FocalPairs *pairs, bool *is_connected, Error *error)
{
    const PoseGraph *graph = &pairs->registration->graph;
    Proposals proposals = {0};
    bool ok = registration_restart(pairs->registration, error) &&
              join_by_features(pairs, &proposals, error) &&
              (is_mostly_connected(graph) || join_neighbours(pairs, &proposals, error)) &&
              (is_mostly_connected(graph) || join_by_shapes(pairs, &proposals, error)) &&
              propose(pairs, PROPOSED_BY_POSES, PAIRS_BY_POSES, &proposals, error);
    *is_connected = is_mostly_connected(graph);
    take_most_promising(pairs, &proposals);
    free(proposals.items);
    return ok;
}
