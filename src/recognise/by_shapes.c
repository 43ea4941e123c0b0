/* Searches for motions that fit the shapes of pairs of key frames. See cl/recognise/shapes.cl. */
#include "recognise/features.h"
#include "recognise/proposal.h"

/* A pair gives so many different motions, each with at least this share of the best's score. */
enum { MOTIONS_MAX = 5 };
#define RIVAL_MIN_FRACTION 0.5F
/* A lower score means that hardly any of the two outlines agrees. */
#define SCORE_MIN 24

static int best_first(const void *a, const void *b)
{
    const ShapeFit *first = a, *second = b;
    if (first->score != second->score)
        return first->score > second->score ? -1 : 1;
    return (first->frame_from_model[3] > second->frame_from_model[3]) -
           (first->frame_from_model[3] < second->frame_from_model[3]);
}

static bool propose(KeyPair pair, double depth, const ShapeFit *found, Proposals *proposals,
                    Error *error)
{
    ShapeFit fits[SHAPE_SEARCHES];
    memcpy(fits, found, sizeof fits);
    qsort(fits, SHAPE_SEARCHES, sizeof *fits, best_first);
    size_t first = proposals->count;
    for (const ShapeFit *fit = fits;
         fit < fits + SHAPE_SEARCHES && proposals->count - first < MOTIONS_MAX &&
         fit->score >= fmaxf(SCORE_MIN, RIVAL_MIN_FRACTION * fits->score);
         fit++) {
        Proposal next = {pair, transform_from_floats(fit->frame_from_model), 0};
        bool is_new = true;
        for (size_t i = first; i < proposals->count; i++)
            is_new &= motion_gap(&proposals->items[i].frame_from_model, &next.frame_from_model,
                                 depth) > 2 * SAME_PROPOSAL_RADIANS;
        if (is_new && !ARRAY_APPEND(proposals->items, proposals->count, error, next))
            return false;
    }
    return true;
}

bool propose_by_shapes(const KeyFrames *keys, const KeyPairs *pairs, DeviceQueue *queue,
                       Proposals *proposals, Error *error)
{
    if (pairs->count == 0)
        return true;
    Shape *shapes = calloc(keys->count, sizeof *shapes);
    if (!shapes)
        return fail_memory(error);
    for (size_t i = 0; i < keys->count; i++) {
        const KeyFrame *key = &keys->items[i];
        shapes[i] = (Shape){key->outline, level_at(key->pyramid.finest, 1), (float)key->depth};
    }
    DeviceBuffer all = {0}, listed = {0}, found = {0};
    size_t size = pairs->count * SHAPE_SEARCHES * sizeof(ShapeFit);
    buffer_upload(queue, &all, shapes, keys->count * sizeof *shapes);
    buffer_upload(queue, &listed, pairs->items, pairs->count * sizeof *pairs->items);
    queue_launch(queue, &recognising_program, "matchShapes",
                 grid_per_pixel(SHAPE_SEARCHES, pairs->count),
                 ARGS(BUFFER(&all), BUFFER(&keys->pyramids), BUFFER(&listed),
                      BUFFER(buffer_reserve(queue, &found, size))));
    const ShapeFit *fits = buffer_download(queue, &found, size);
    bool ok = queue_finish(queue, error);
    for (size_t i = 0; ok && i < pairs->count; i++)
        ok = propose(pairs->items[i], keys->items[pairs->items[i].model].depth,
                     fits + i * SHAPE_SEARCHES, proposals, error);
    FREE_BUFFERS(&all, &listed, &found);
    free(shapes);
    return ok;
}
