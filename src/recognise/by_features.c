/* Matches the features of pairs of key frames on the device, and finds the motions that they
 * suggest. */
#include "base/thread.h"
#include "recognise/consensus.h"
#include "recognise/features.h"
#include "recognise/proposal.h"

enum { BATCH_PAIRS = 256 };
/* Lowe's test, on squared distances. It is lenient, as the consensus copes with many wrong matches.
 */
#define DISTANCE_RATIO_MAX 0.85F
#define DISTANCE_MAX 0.5F
/* A matched point may miss by this share of its depth. That allows for unregistered colour. */
#define TOLERANCE_FRACTION 0.025
/* A motion needs so many places that agree. A rival counts if it has this share of the best's. */
enum { PLACES_MIN = 4, RIVALS_MAX = 2 };
#define RIVAL_MIN_FRACTION 0.5

typedef struct {
    float ratio;
    int model, frame;
} Ranked;

static int clearest_first(const void *a, const void *b)
{
    const Ranked *first = a, *second = b;
    return first->ratio != second->ratio ? (first->ratio < second->ratio ? -1 : 1)
                                         : first->model - second->model;
}

/* The clearest matches, with each of the frame's features in at most one. Returns their count. */
static size_t take_matches(const Features *model, const Features *frame, const Nearest *nearest,
                           PointMatch matches[MATCHES_MAX])
{
    Ranked ranked[FEATURES_MAX];
    size_t clear = 0, count = 0;
    for (int i = 0; i < model->count; i++)
        if (nearest[i].distance <
            fminf(DISTANCE_MAX, DISTANCE_RATIO_MAX * nearest[i].second_distance))
            ranked[clear++] =
                (Ranked){nearest[i].distance / fminf(nearest[i].second_distance, DISTANCE_MAX), i,
                         nearest[i].feature};
    qsort(ranked, clear, sizeof *ranked, clearest_first);
    bool is_taken[FEATURES_MAX] = {0};
    for (const Ranked *at = ranked; at < ranked + clear && count < MATCHES_MAX; at++) {
        if (is_taken[at->frame])
            continue;
        is_taken[at->frame] = true;
        PointMatch *match = &matches[count++];
        for (int axis = 0; axis < 3; axis++) {
            match->model[axis] = model->places[axis][at->model];
            match->frame[axis] = frame->places[axis][at->frame];
        }
        match->tolerance = TOLERANCE_FRACTION * fmax(match->model[2], match->frame[2]);
    }
    return count;
}

/* What the threads share. Each pair has room for its proposals, and those that it lacks have no
 * features. */
typedef struct {
    const KeyFrames *keys;
    const Features *features;
    const KeyPair *pairs;
    const Nearest *nearest;
    Proposal found[BATCH_PAIRS][1 + RIVALS_MAX];
} Batch;

static bool find_motions(void *context, size_t item, Error *error)
{
    (void)error;
    Batch *batch = context;
    KeyPair pair = batch->pairs[item];
    Proposal *found = memset(batch->found[item], 0, sizeof batch->found[item]);
    PointMatch matches[MATCHES_MAX];
    size_t count = take_matches(&batch->features[pair.model], &batch->features[pair.frame],
                                batch->nearest + item * FEATURES_MAX, matches);
    for (int round = 0; round <= RIVALS_MAX; round++) {
        Proposal next = {.pair = pair};
        double needed = fmax(PLACES_MIN, RIVAL_MIN_FRACTION * found->features);
        if ((double)count < needed ||
            (next.features = consensus_take(matches, &count, &next.frame_from_model)) < needed)
            break;
        if (round == 0 || motion_gap(&found->frame_from_model, &next.frame_from_model,
                                     batch->keys->items[pair.model].depth) > SAME_PROPOSAL_RADIANS)
            found[round] = next;
    }
    return true;
}

static bool propose(Batch *batch, size_t count, int threads, Proposals *proposals, Error *error)
{
    bool ok = parallel_each(count, threads, find_motions, batch, error);
    for (size_t item = 0; item < count; item++)
        for (int i = 0; ok && i <= RIVALS_MAX; i++)
            if (batch->found[item][i].features)
                ok = ARRAY_APPEND(proposals->items, proposals->count, error, batch->found[item][i]);
    return ok;
}

bool propose_by_features(const KeyFrames *keys, const Features *features, const KeyPairs *pairs,
                         DeviceQueue *queue, int threads, Proposals *proposals, Error *error)
{
    if (pairs->count == 0)
        return true;
    DeviceBuffer all = {0}, listed = {0}, found = {0};
    bool is_cpu = queue->context->traits.vector_width > 1, ok = true;
    buffer_upload(queue, &all, features, keys->count * sizeof *features);
    buffer_upload(queue, &listed, pairs->items, pairs->count * sizeof *pairs->items);
    for (size_t done = 0; ok && done < pairs->count; done += BATCH_PAIRS) {
        size_t count = pairs->count - done < BATCH_PAIRS ? pairs->count - done : BATCH_PAIRS;
        size_t size = count * FEATURES_MAX * sizeof(Nearest);
        cl_int first = (cl_int)done;
        queue_launch(queue, &recognising_program, "findNearest",
                     is_cpu ? (Grid){{FEATURES_MAX / NEAREST_CPU_ROWS, count, 1}, {1, 1, 1}}
                            : grid_per_pixel(FEATURES_MAX, count),
                     ARGS(BUFFER(&all), BUFFER(&listed), ARG(first),
                          BUFFER(buffer_reserve(queue, &found, size))));
        Batch batch = {.keys = keys,
                       .features = features,
                       .pairs = pairs->items + done,
                       .nearest = buffer_download(queue, &found, size)};
        ok = !batch.nearest || propose(&batch, count, threads, proposals, error);
    }
    ok = queue_finish(queue, ok ? error : &(Error){0}) && ok;
    FREE_BUFFERS(&all, &listed, &found);
    return ok;
}
