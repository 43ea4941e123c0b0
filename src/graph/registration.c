/*
 * The table `rounds` is the algorithm. In each round, pairs of key frames are chosen, a motion is
 * proposed for each, and dense alignment verifies it. Those that hold enter the pose graph, which
 * is then solved. The outline is that of Choi, Zhou and Koltun 2015, "Robust reconstruction of
 * indoor scenes", with key frames in place of their fragments.
 */
#include "graph/registration.h"

#include "graph/admit.h"
#include "graph/solve.h"

typedef struct {
    Proposer proposer;
    int pairs[2]; /* for each key frame; fewer do if all have trusted poses */
    enum {
        FOR_ALL,      /* every key frame gets pairs, which join pieces and close loops */
        FOR_OUTSIDERS /* only those outside the largest piece do, to join them to others */
    } purpose;
} Round;

static const Round rounds[] = {
    {PROPOSED_BY_GIVEN, {2, 1}, FOR_OUTSIDERS},     /* if the frames came with poses */
    {PROPOSED_BY_FEATURES, {3, 1}, FOR_ALL},        /* most joins and loops */
    {PROPOSED_BY_FEATURES, {12, 6}, FOR_OUTSIDERS}, /* lost frames, tried again */
    {PROPOSED_BY_SHAPES, {1, 1}, FOR_ALL},          /* plain things, and depth alone */
    {PROPOSED_BY_SHAPES, {3, 2}, FOR_OUTSIDERS},    /* lost frames again */
    {PROPOSED_BY_SHAPES, {4, 0}, FOR_OUTSIDERS},    /* and those that are still left */
    {PROPOSED_BY_POSES, {2, 2}, FOR_ALL},           /* dense refinement */
};

size_t registration_count_steps(void)
{
    return COUNT_OF(rounds);
}

Registration registration_make(const Tracker *tracker, int threads)
{
    return (Registration){.tracker = tracker,
                          .threads = threads,
                          .features_lock = PTHREAD_MUTEX_INITIALIZER,
                          .graph.keys = &tracker->keys};
}

void registration_free(Registration *registration)
{
    free(registration->features);

    pose_graph_free(&registration->graph);
    pair_chooser_free(&registration->chooser);
    free(registration->candidates.items);
}

bool registration_restart(Registration *registration, Error *error)
{
    pose_graph_free(&registration->graph);
    pair_chooser_free(&registration->chooser);
    registration->graph = (PoseGraph){.keys = &registration->tracker->keys};
    registration->chooser = (PairChooser){0};
    registration->candidates.count = 0;
    return pose_graph_extend(&registration->graph, error);
}

bool registration_add_features(Registration *registration, int key, const Features *features,
                               Error *error)
{
    bool ok = true;
    pthread_mutex_lock(&registration->features_lock);
    while (ok && registration->feature_count <= (size_t)key)
        ok = array_append(&registration->features, &registration->feature_count, features,
                          sizeof *features, error);
    if (ok)
        registration->features[key] = *features;
    pthread_mutex_unlock(&registration->features_lock);
    return ok;
}

static bool propose_by_poses(const PoseGraph *graph, const KeyPairs *pairs, Proposer proposer,
                             Proposals *proposals, Error *error)
{
    for (size_t i = 0; i < pairs->count; i++) {
        Proposal next = {pairs->items[i], pose_graph_motion(graph, pairs->items[i]), 0};
        if (proposer == PROPOSED_BY_GIVEN)
            pose_graph_given_motion(graph, next.pair, &next.frame_from_model);
        if (!ARRAY_APPEND(proposals->items, proposals->count, error, next))
            return false;
    }
    return true;
}

bool registration_propose(Registration *registration, const PairRequest *request,
                          DeviceQueue *queue, Proposals *proposals, Error *error)
{
    PoseGraph *graph = &registration->graph;
    const Features *features = registration->features;
    KeyPairs pairs = {0};
    bool ok = pairs_choose(&registration->chooser, graph, features, request, registration->threads,
                           &pairs, error);
    if (request->proposer == PROPOSED_BY_FEATURES)
        ok = ok && propose_by_features(graph->keys, features, &pairs, queue, registration->threads,
                                       proposals, error);
    else if (request->proposer == PROPOSED_BY_SHAPES)
        ok = ok && propose_by_shapes(graph->keys, &pairs, queue, proposals, error);
    else
        ok = ok && propose_by_poses(graph, &pairs, request->proposer, proposals, error);
    free(pairs.items);
    return ok;
}

static bool find_links(Registration *registration, const PairRequest *request, DeviceQueue *queue,
                       Error *error)
{
    PoseGraph *graph = &registration->graph;
    Proposals proposals = {0};
    bool ok = registration_propose(registration, request, queue, &proposals, error) &&
              verify_proposals(graph->keys, &proposals, request->proposer, queue,
                               &registration->candidates, error) &&
              admit_links(graph, &registration->candidates, error);
    free(proposals.items);
    return ok;
}

bool registration_relocalise(Registration *registration, DeviceQueue *queue, Error *error)
{
    PoseGraph *graph = &registration->graph;
    size_t known = graph->count;
    if (!pose_graph_extend(graph, error))
        return false;
    for (const Round *round = rounds; round < rounds + COUNT_OF(rounds) && known < graph->count;
         round++) {
        PairRequest request = {round->proposer, round->pairs[0], .first_key = known,
                               .skipped_piece = 0};
        if (round->purpose == FOR_OUTSIDERS && graph->nodes[known].piece != 0 &&
            !find_links(registration, &request, queue, error))
            return false;
    }
    return queue_finish(queue, error);
}

/* Of pieces with equally many frames, the first is the world. */
static bool choose_world(Registration *registration, Error *error)
{
    const Tracker *tracker = registration->tracker;
    const PoseGraph *graph = &registration->graph;
    size_t *sizes = calloc(graph->count, sizeof *sizes);
    if (!sizes)
        return fail_memory(error);
    for (const TrackedFrame *at = tracker->frames; at < tracker->frames + tracker->frame_count;
         at++)
        if (at->basis == BASIS_KEY)
            sizes[graph->nodes[at->key].piece]++;
    registration->world = 0;
    for (size_t piece = 1; piece < graph->count; piece++)
        registration->world =
            sizes[piece] > sizes[registration->world] ? (int)piece : registration->world;
    free(sizes);
    return true;
}

bool registration_solve(Registration *registration, DeviceQueue *queue, StepListener listener,
                        Error *error)
{
    PoseGraph *graph = &registration->graph;
    bool has_poses = true;
    for (size_t i = 0; i < graph->keys->count; i++)
        has_poses &= graph->keys->items[i].given.is_trusted;
    if (!pose_graph_extend(graph, error))
        return false;
    for (const Round *round = rounds; round < rounds + COUNT_OF(rounds) && graph->count > 1;
         round++) {
        size_t links = graph->links.count;
        bool is_for_all = round->purpose == FOR_ALL;
        PairRequest request = {round->proposer, round->pairs[has_poses], .seeks_loops = is_for_all,
                               .skipped_piece = is_for_all ? NO_KEY : registration->world};
        if ((round->proposer == PROPOSED_BY_POSES && !given_bridge_pieces(graph, error)) ||
            !find_links(registration, &request, queue, error) ||
            ((graph->links.count > links || round->proposer == PROPOSED_BY_POSES) &&
             !pose_graph_solve(graph, error)) ||
            !choose_world(registration, error))
            return false;
        listener.on_step(listener.context);
    }
    return given_find_world(graph, registration->world, &registration->given, error) &&
           queue_finish(queue, error);
}

/* Between two key frames, a frame takes its share of what solving changed in the measured step
 * between them.
 */
static Transform frame_from_key_of(const PoseGraph *graph, const TrackedFrame *frame,
                                   size_t sequence)
{
    const KeyFrame *key = &graph->keys->items[frame->key];
    for (int next = frame->key + 1;
         (size_t)next < graph->keys->count && next <= frame->key + PREDICTION_GAP_MAX_FRAMES;
         next++) {
        const KeyFrame *child = &graph->keys->items[next];
        if (!child->is_linked || child->slack > 0 || child->parent != frame->key)
            continue;
        Transform posed = pose_graph_motion(graph, (KeyPair){frame->key, next});
        Transform change = motion_between(&child->key_from_parent, &posed);
        change = transform_times(&change, (double)(sequence - key->sequence) /
                                              (double)(child->sequence - key->sequence));
        return transform_compose(&frame->frame_from_key, &change);
    }
    return frame->frame_from_key;
}

bool registration_pose(const Registration *registration, size_t sequence,
                       Transform *world_from_camera)
{
    const PoseGraph *graph = &registration->graph;
    const TrackedFrame *frame = &registration->tracker->frames[sequence];
    const GivenWorld *given = &registration->given;
    KeyPair from_origin = {given->is_known ? given->node : registration->world, frame->key};
    if (frame->basis != BASIS_KEY || !pose_graph_connects(graph, from_origin))
        return false;
    if (!given->is_known && sequence == graph->keys->items[registration->world].sequence) {
        *world_from_camera = transform_identity();
        return true;
    }
    Transform key_from_world = pose_graph_motion(graph, from_origin);
    Transform frame_from_key = frame_from_key_of(graph, frame, sequence);
    Transform frame_from_world = transform_compose(&frame_from_key, &key_from_world);
    *world_from_camera = transform_inverse(&frame_from_world);
    if (given->is_known)
        *world_from_camera = transform_compose(&given->world_from_node, world_from_camera);
    return true;
}

bool registration_is_ambiguous(const Registration *registration, size_t sequence)
{
    const KeyNode *nodes = registration->graph.nodes;
    int piece = nodes[registration->tracker->frames[sequence].key].piece;
    for (size_t i = 0; i < registration->candidates.count; i++) {
        KeyPair pair = registration->candidates.items[i].pair;
        if (nodes[pair.model].piece == piece || nodes[pair.frame].piece == piece)
            return true;
    }
    return false;
}
