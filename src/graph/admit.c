/*
 * Pieces are joined as in Kruskal's algorithm, the strongest match first. All matches between two
 * pieces vote on how they lie to each other, and they stay apart if a second way has many votes
 * too. Frames that follow each other are joined before all others, as a camera seldom leaps to a
 * place that looks the same. Within a piece, a match is a loop if drift can explain how far it is
 * from the poses, and is otherwise of another place that looks the same.
 */
#include "graph/admit.h"

#include <limits.h>

/* Any two poses may be this far off, and further by this share of the path between them. */
#define DRIFT_MIN_RADIANS 0.1
#define DRIFT_FRACTION 0.05
/* A join needs this many times the votes of any other way to join the same pieces. */
#define LEAD_MIN 2.0
/* Only the strongest so many matches between two pieces vote. */
enum { VOTERS_MAX = 48 };

double drift_bound(double path)
{
    return DRIFT_MIN_RADIANS + DRIFT_FRACTION * path;
}

static int strongest_first(const void *a, const void *b)
{
    const Link *first = a, *second = b;
    if (first->strength != second->strength)
        return first->strength > second->strength ? -1 : 1;
    return memcmp(first, second, offsetof(Link, information));
}

/* The world of the link's frame from that of its model. */
static Transform worlds_by(const PoseGraph *graph, const Link *link)
{
    Transform world_from_model =
        transform_compose(&graph->nodes[link->pair.frame].world_from_key, &link->frame_from_model);
    return motion_beyond(&world_from_model, &graph->nodes[link->pair.model].world_from_key);
}

/* True if `other` would fit, were its two pieces joined by `link`. */
static bool agree(const PoseGraph *graph, const Link *link, const Link *other)
{
    const KeyNode *model = &graph->nodes[other->pair.model],
                  *frame = &graph->nodes[other->pair.frame];
    bool is_same_way = model->piece == graph->nodes[link->pair.model].piece;
    Transform worlds = worlds_by(graph, link);
    worlds = is_same_way ? worlds : transform_inverse(&worlds);
    Transform world_from_model = transform_compose(&worlds, &model->world_from_key);
    Transform posed = motion_between(&frame->world_from_key, &world_from_model);
    /* The paths between the two links are not known, but they wind, and there is one in each piece.
     */
    Transform apart = pose_graph_motion(
        graph, (KeyPair){other->pair.model, is_same_way ? link->pair.model : link->pair.frame});
    double depth = pose_graph_depth(graph, other->pair);
    return motion_gap(&posed, &other->frame_from_model, depth) <
           drift_bound(1 + 4 * motion_size(&apart, depth));
}

static bool joins_same_pieces(const PoseGraph *graph, KeyPair a, KeyPair b)
{
    const KeyNode *nodes = graph->nodes;
    int model = nodes[a.model].piece, frame = nodes[a.frame].piece;
    return (nodes[b.model].piece == model && nodes[b.frame].piece == frame) ||
           (nodes[b.model].piece == frame && nodes[b.frame].piece == model);
}

static double votes_for(const PoseGraph *graph, const Link *link, const Link *const *voters,
                        int count)
{
    double votes = 0;
    for (int i = 0; i < count; i++)
        votes += agree(graph, link, voters[i]) ? voters[i]->strength : 0;
    return votes;
}

static bool is_in_order(const PoseGraph *graph, KeyPair pair)
{
    return abs(pair.model - pair.frame) == 1 &&
           graph->keys->items[pair.model > pair.frame ? pair.model : pair.frame].follows_last;
}

/* If `by_order`, only matches of key frames that follow each other vote. */
static bool wins_vote(const PoseGraph *graph, const Link *link, const Links *candidates,
                      bool by_order)
{
    const Link *voters[VOTERS_MAX];
    int count = 0;
    for (size_t i = 0; i < candidates->count && count < VOTERS_MAX; i++)
        if (joins_same_pieces(graph, link->pair, candidates->items[i].pair) &&
            (!by_order || is_in_order(graph, candidates->items[i].pair)))
            voters[count++] = &candidates->items[i];
    double votes = votes_for(graph, link, voters, count);
    for (int i = 0; i < count; i++)
        if (!agree(graph, link, voters[i]) &&
            LEAD_MIN * votes_for(graph, voters[i], voters, count) > votes)
            return false;
    return true;
}

static bool join_pieces(PoseGraph *graph, Links *candidates, bool by_order, Error *error)
{
    for (bool has_joined = true; has_joined;) {
        has_joined = false;
        for (Link *link = candidates->items; link < candidates->items + candidates->count; link++) {
            if (pose_graph_connects(graph, link->pair) ||
                (by_order ? !is_in_order(graph, link->pair) : link->has_twins) ||
                !wins_vote(graph, link, candidates, by_order))
                continue;
            if (!pose_graph_add(graph, *link, error))
                return false;
            link->strength = 0; /* it is used up */
            has_joined = true;
        }
    }
    return true;
}

/*
 * Odometry goes on through views that measure too little, and its poses there are only rough. They
 * still rule out a match that is far from them, such as one with the other side of a cabinet.
 */
static bool is_within_reckoning(const KeyFrames *keys, const Link *link)
{
    int ends[2] = {link->pair.model, link->pair.frame};
    Transform end_from_ancestor[2] = {transform_identity(), transform_identity()};
    double path = 0, slack = 0;
    while (ends[0] != ends[1]) {
        int later = ends[1] > ends[0];
        const KeyFrame *key = &keys->items[ends[later]];
        if (key->parent == NO_KEY)
            return true;
        end_from_ancestor[later] =
            transform_compose(&end_from_ancestor[later], &key->key_from_parent);
        path += motion_size(&key->key_from_parent, key->depth);
        slack += key->slack;
        ends[later] = key->parent;
    }
    Transform reckoned = motion_beyond(&end_from_ancestor[1], &end_from_ancestor[0]);
    return motion_gap(&reckoned, &link->frame_from_model, keys->items[link->pair.model].depth) <=
           drift_bound(path) + slack;
}

static bool fits_drift(PoseGraph *graph, const Link *link)
{
    Transform posed = pose_graph_motion(graph, link->pair);
    double gap = motion_gap(&posed, &link->frame_from_model, pose_graph_depth(graph, link->pair));
    if (gap <= drift_bound(0) || link->has_twins)
        return gap <= drift_bound(0);
    pose_graph_reach(graph, link->pair.model, INT_MAX);
    return gap <= drift_bound(graph->nodes[link->pair.frame].path);
}

/* True if the same pair has another motion that drift could explain, with votes of its own. */
static bool has_rival(const Link *link, const Links *candidates)
{
    for (const Link *other = candidates->items; other < candidates->items + candidates->count;
         other++)
        if (other != link && pairs_have_same_keys(link->pair, other->pair) &&
            LEAD_MIN * other->strength > link->strength)
            return true;
    return false;
}

/* All loops are judged before any is added, as each makes the paths shorter. */
static bool close_loops(PoseGraph *graph, Links *candidates, Error *error)
{
    Link *end = candidates->items + candidates->count;
    for (Link *link = candidates->items; link < end; link++)
        if (pose_graph_connects(graph, link->pair) && !fits_drift(graph, link))
            link->strength = 0;
    for (const Link *link = candidates->items; link < end; link++)
        if (pose_graph_connects(graph, link->pair) && link->strength > 0 &&
            !has_rival(link, candidates) && !pose_graph_add(graph, *link, error))
            return false;
    candidates->count = 0;
    for (const Link *link = candidates->items; link < end; link++)
        if (!pose_graph_connects(graph, link->pair))
            candidates->items[candidates->count++] = *link;
    return true;
}

bool admit_links(PoseGraph *graph, Links *candidates, Error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < candidates->count; i++)
        if (pose_graph_connects(graph, candidates->items[i].pair) ||
            is_within_reckoning(graph->keys, &candidates->items[i]))
            candidates->items[kept++] = candidates->items[i];
    if ((candidates->count = kept) == 0)
        return true;
    qsort(candidates->items, candidates->count, sizeof(Link), strongest_first);
    return join_pieces(graph, candidates, true, error) &&
           join_pieces(graph, candidates, false, error) && close_loops(graph, candidates, error);
}
