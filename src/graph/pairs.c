#include "graph/pairs.h"

#include <limits.h>

#include "base/thread.h"
#include "graph/admit.h"

/* Key frames that so few links connect are placed well enough for their poses to propose them. */
enum { NEAR_HOPS = 3 };
/* Across a loss, a key frame is also paired with so many before and after it. */
enum { NEIGHBOURS = 1 };
/* With fewer features or surfels of clutter, a key frame can match nothing by them. */
enum { FEATURES_MIN = 6, CLUTTER_MIN = 12 };
/* Shapes seek a loop only for a key frame that has fewer features. */
enum { PLAIN_FEATURES_MAX = 64 };
/* The overlap of two posed key frames is estimated from so many surfels, and must reach this. */
enum { OVERLAP_SURFELS = 32 };
#define OVERLAP_MIN_FRACTION 0.5
/* Less will do between given poses, as they keep a fit from sliding off. */
#define GIVEN_OVERLAP_MIN_FRACTION 0.2
/* A surface that is seen more obliquely, by this cosine, gives little depth. */
#define FACING_MIN 0.25F
/* The index is built again once the key frames have grown by this factor. */
#define INDEX_GROWTH 1.2

static uint8_t *tried_at(const PairChooser *chooser, size_t a, size_t b)
{
    return &chooser->tried.data[a > b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a];
}

static bool catch_up(PairChooser *chooser, const KeyFrames *keys, const Features *features,
                     Error *error)
{
    while (chooser->count < keys->count)
        if (!ARRAY_APPEND(chooser->histograms, chooser->count, error,
                          shape_histogram_of(&keys->items[chooser->count].outline)))
            return false;
    Bytes *tried = &chooser->tried;
    size_t size = keys->count * (keys->count + 1) / 2;
    if (!bytes_reserve(tried, size, error))
        return false;
    memset(tried->data + tried->size, 0, size - tried->size);
    tried->size = size;
    return (double)keys->count < INDEX_GROWTH * (double)chooser->index.key_count ||
           feature_index_build(&chooser->index, features, keys->count, error);
}

/* The share of the model's outline that faces the frame's camera within its image. */
static double overlap_of(const PoseGraph *graph, KeyPair pair, Transform motion)
{
    const Outline *outline = &graph->keys->items[pair.model].outline;
    const Level *view = &graph->keys->items[pair.frame].pyramid.finest;
    int seen = 0;
    for (int i = 0; i < OVERLAP_SURFELS; i++) {
        int at = i * outline->count / OVERLAP_SURFELS;
        float p[3] = {outline->places[0][at], outline->places[1][at], outline->places[2][at]};
        float n[3] = {outline->normals[0][at], outline->normals[1][at], outline->normals[2][at]};
        transform_apply(&motion, p, 1, p);
        float u = p[0] / p[2] * view->fx + view->cx, v = p[1] / p[2] * view->fy + view->cy;
        if (!(p[2] > 0 && u >= 0 && v >= 0 && u < (float)view->width && v < (float)view->height))
            continue;
        transform_apply(&motion, n, 0, n);
        seen += n[0] * p[0] + n[1] * p[1] + n[2] * p[2] > FACING_MIN * p[2];
    }
    return (double)seen / OVERLAP_SURFELS;
}

/* The lesser overlap of the two ways, or 0 if that is below `least`. */
static double mutual_overlap(const PoseGraph *graph, KeyPair pair, Transform frame_from_model,
                             double least)
{
    double overlap = overlap_of(graph, pair, frame_from_model);
    if (overlap >= least)
        overlap = fmin(overlap, overlap_of(graph, (KeyPair){pair.frame, pair.model},
                                           transform_inverse(&frame_from_model)));
    return overlap < least ? 0 : overlap;
}

static float worth_by_given(const PoseGraph *graph, KeyPair pair)
{
    Transform given;
    return pose_graph_given_motion(graph, pair, &given)
               ? (float)mutual_overlap(graph, pair, given, GIVEN_OVERLAP_MIN_FRACTION)
               : 0;
}

/* How far apart the two cameras are by the poses, in units of the model's depth. */
static double distance_of(const PoseGraph *graph, KeyPair pair)
{
    const Transform *a = &graph->nodes[pair.model].world_from_key,
                    *b = &graph->nodes[pair.frame].world_from_key;
    double square = 0;
    for (int i = 0; i < 3; i++)
        square += (a->m[i][3] - b->m[i][3]) * (a->m[i][3] - b->m[i][3]);
    return sqrt(square) / pose_graph_depth(graph, pair);
}

/* A pair that many links lie between tells the graph more than one that it nearly has. */
static float worth_by_poses(const PoseGraph *graph, KeyPair pair)
{
    const KeyFrame *frame = &graph->keys->items[pair.frame];
    if (frame->is_linked && frame->parent == pair.model)
        return INFINITY; /* both have been blended from more frames since odometry linked them */
    const KeyNode *node = &graph->nodes[pair.frame];
    bool is_bridged = node->is_bridged && pair.frame == pair.model + 1;
    int hops = node->hops < 0 || is_bridged ? 2 * NEAR_HOPS : node->hops;
    if (!pose_graph_connects(graph, pair) || hops <= 1 || distance_of(graph, pair) > 2)
        return 0;
    double least = key_frames_trust_given(graph->keys, pair.model, pair.frame)
                       ? GIVEN_OVERLAP_MIN_FRACTION
                       : OVERLAP_MIN_FRACTION;
    return (float)(mutual_overlap(graph, pair, pose_graph_motion(graph, pair), least) * sqrt(hops));
}

static bool can_match(const PoseGraph *graph, const Features *features, Proposer proposer, int key)
{
    if (proposer == PROPOSED_BY_FEATURES)
        return features[key].count >= FEATURES_MIN;
    if (proposer == PROPOSED_BY_GIVEN)
        return graph->keys->items[key].given.is_known;
    return proposer == PROPOSED_BY_POSES ||
           graph->keys->items[key].outline.clutter_count >= CLUTTER_MIN;
}

/* True if the two lie far apart in the graph, and yet drift could hide that they are at one place.
 */
static bool may_be_loop(const PoseGraph *graph, KeyPair pair)
{
    const KeyNode *other = &graph->nodes[pair.frame];
    return other->hops > NEAR_HOPS && distance_of(graph, pair) < 1 + drift_bound(other->path);
}

/* Gives each other key frame a worth as a partner of `key`, or 0. `worths` starts as its votes. */
static void weigh_partners(PairChooser *chooser, PoseGraph *graph, const Features *features,
                           const PairRequest *request, int key, float *worths)
{
    Proposer proposer = request->proposer;
    bool seeks_loops = request->seeks_loops &&
                       (proposer != PROPOSED_BY_SHAPES || features[key].count < PLAIN_FEATURES_MAX);

    if (seeks_loops)
        pose_graph_reach(graph, key, proposer == PROPOSED_BY_POSES ? NEAR_HOPS : INT_MAX);

    for (int other = 0; (size_t)other < graph->count; other++) {
        KeyPair pair = {key, other};
        bool is_apart = !pose_graph_connects(graph, pair);
        bool is_tried = *tried_at(chooser, (size_t)key, (size_t)other) >> proposer & 1;
        bool is_wanted =
            is_apart || proposer == PROPOSED_BY_POSES || (seeks_loops && may_be_loop(graph, pair));
        if (is_tried || !is_wanted || !can_match(graph, features, proposer, other) ||
            graph->keys->items[key].instant != graph->keys->items[other].instant)
            worths[other] = 0;
        else if (proposer == PROPOSED_BY_GIVEN)
            worths[other] = worth_by_given(graph, pair);
        else if (proposer == PROPOSED_BY_POSES)
            worths[other] = worth_by_poses(graph, pair);
        else if (is_apart && abs(other - key) <= NEIGHBOURS)
            worths[other] = INFINITY;
        else if (proposer == PROPOSED_BY_SHAPES)
            worths[other] =
                shape_histogram_likeness(&chooser->histograms[key], &chooser->histograms[other]);
        else if ((size_t)other >= chooser->index.key_count)
            worths[other] =
                FEATURES_MAX /
                (float)(graph->count - (size_t)other); /* too new for the index to know */
    }
}

static bool take_best(PairChooser *chooser, const PairRequest *request, int key, float *worths,
                      KeyPairs *pairs, Error *error)
{
    for (int taken = 0; taken < request->count;) {
        size_t best = 0;
        for (size_t other = 1; other < chooser->count; other++)
            best = worths[other] > worths[best] ? other : best;
        if (!(worths[best] > 0))
            break;
        taken += isfinite(worths[best]) != 0;
        worths[best] = 0;
        *tried_at(chooser, (size_t)key, best) |= (uint8_t)(1U << request->proposer);
        if (!ARRAY_APPEND(pairs->items, pairs->count, error, {key, (int)best}))
            return false;
    }
    return true;
}

/* The votes of some key frames' features, which threads gather. */
enum { POLL_KEYS = 128 };
typedef struct {
    const FeatureIndex *index;
    const Features *features;
    int keys[POLL_KEYS];
    size_t count, row_size;
    float *worths; /* a row for each of them */
} Poll;

static bool gather_votes(void *context, size_t row, Error *error)
{
    (void)error;
    const Poll *poll = context;
    feature_index_vote(poll->index, poll->features, poll->keys[row],
                       poll->worths + row * poll->row_size);
    return true;
}

bool pairs_choose(PairChooser *chooser, PoseGraph *graph, const Features *features,
                  const PairRequest *request, int threads, KeyPairs *pairs, Error *error)
{
    Poll poll = {.index = &chooser->index,
                 .features = features,
                 .row_size = graph->count,
                 .worths = calloc(POLL_KEYS * graph->count, sizeof(float))};
    bool ok = poll.worths ? catch_up(chooser, graph->keys, features, error) : fail_memory(error);
    for (int key = (int)request->first_key; ok && (size_t)key < graph->count;) {
        for (poll.count = 0; poll.count < POLL_KEYS && (size_t)key < graph->count; key++)
            if (graph->nodes[key].piece != request->skipped_piece &&
                can_match(graph, features, request->proposer, key))
                poll.keys[poll.count++] = key;
        memset(poll.worths, 0, poll.count * poll.row_size * sizeof(float));
        ok = request->proposer != PROPOSED_BY_FEATURES ||
             parallel_each(poll.count, threads, gather_votes, &poll, error);
        for (size_t row = 0; ok && row < poll.count; row++) {
            float *worths = poll.worths + row * poll.row_size;
            weigh_partners(chooser, graph, features, request, poll.keys[row], worths);
            ok = take_best(chooser, request, poll.keys[row], worths, pairs, error);
        }
    }
    free(poll.worths);
    return ok;
}

void pair_chooser_free(PairChooser *chooser)
{
    feature_index_free(&chooser->index);
    free(chooser->histograms);
    bytes_free(&chooser->tried);
}
