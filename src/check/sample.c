/*
 * Two frames tell conventions apart only if the camera has moved between them, and they still
 * overlap. Distances between poses depend on the convention, but angles do not, so we go by those.
 * Each of a few anchors, spread over the recording, is compared with two frames after it.
 */
#include "check/sample.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/thread.h"

enum { ANCHORS = 4, SAMPLED_MAX = 3 * ANCHORS, STREAM_VIEWS = 16 };

/* In radians: 20 degrees, which leaves two thirds of a Kinect's view shared. */
#define TURN_WANTED 0.35

typedef struct {
    const Sampler *sampler;
    Views *views;
    int first_view;
    size_t end; /* of the frames to choose from */
    FrameInfo frames[SAMPLED_MAX];
    size_t indices[SAMPLED_MAX]; /* in the recording */
    int count;
    atomic_int next; /* to load */
} Sample;

/* Moves `*index` on to a frame that has a pose, in growing steps. False if it meets `end`. */
static bool find_posed(const Sampler *sampler, size_t *index, size_t end, FrameInfo *frame)
{
    for (size_t start = *index; *index < end; *index += 1 + (*index - start) / 2)
        if (source_peek(sampler->source, *index, frame) && !frame->lacks_pose)
            return true;
    return false;
}

/* Returns the frame's place in the sample. */
static int add_frame(Sample *sample, size_t index, const FrameInfo *frame)
{
    int at = 0;
    while (at < sample->count && sample->indices[at] != index)
        at++;
    sample->frames[at] = *frame;
    sample->indices[at] = index;
    sample->count += at == sample->count;
    return at;
}

/* Stills may be in any order, so this looks past the next frame for one that is turned less. */
static size_t find_least_turned(const Sample *sample, size_t anchor, const FrameInfo *first)
{
    enum { LOOKED_AT = 32 };
    size_t end = MIN(anchor + LOOKED_AT, sample->end), best = anchor;
    double least = INFINITY;
    FrameInfo other;
    for (size_t at = anchor + 2; find_posed(sample->sampler, &at, end, &other); at++) {
        double turn = turn_between(&first->world_from_camera, &other.world_from_camera);
        best = turn < least ? at : best;
        least = fmin(least, turn);
    }
    return best;
}

/*
 * The far frame is the first that is turned enough, or else the last. The near one is the square
 * root of as many frames on, because a camera that goes straight may have left the far one behind.
 */
static void choose_triple(Sample *sample, size_t anchor, size_t end, int triple[3])
{
    FrameInfo first, other, far;
    triple[0] = triple[1] = triple[2] = -1;
    if (!find_posed(sample->sampler, &anchor, end, &first))
        return;
    size_t far_index = anchor;
    far = first;
    for (size_t at = anchor + 1; find_posed(sample->sampler, &at, end, &other);) {
        far_index = at;
        far = other;
        if (at == end - 1 ||
            turn_between(&first.world_from_camera, &far.world_from_camera) > TURN_WANTED)
            break;
        at = MIN(at + 1 + (at - anchor) / 2, end - 1);
    }
    triple[0] = add_frame(sample, anchor, &first);
    triple[1] = triple[2] = add_frame(sample, far_index, &far);
    size_t near = anchor + (size_t)sqrt((double)(far_index - anchor));
    if (near == far_index)
        near = find_least_turned(sample, anchor, &first);
    if (find_posed(sample->sampler, &near, sample->end, &other))
        triple[2] = add_frame(sample, near, &other);
}

/* A frame that cannot be read gives no view. It fails by itself when its turn comes. */
static bool load_views(void *context, size_t thread, Error *error)
{
    (void)thread;
    Sample *sample = context;
    const Sampler *sampler = sample->sampler;
    Frame *frame = calloc(1, sizeof *frame);
    if (!frame)
        return fail_memory(error);
    bool ok = true;
    for (int i; ok && (i = sample->next++) < sample->count;) {
        frame->info = sample->frames[i];
        frame->notes.count = 0;
        sample->views->items[sample->first_view + i] = (View){0};
        if (frame_load(frame, sampler->load, sampler->processing, error))
            views_take(sample->views, sample->first_view + i, frame, sampler->processing);
        else
            ok = error->kind == ERROR_INPUT || error->kind == ERROR_USAGE;
    }
    frame_free(frame);
    free(frame);
    return ok;
}

static bool load(Sample *sample, Error *error)
{
    int threads = MIN(sample->sampler->threads, sample->count);
    sample->first_view = sample->views->count;
    sample->views->count += sample->count;
    return parallel_each((size_t)threads, threads, load_views, sample, error);
}

bool sample_range(const Sampler *sampler, size_t first, size_t end, Views *views, Error *error)
{
    Sample sample = {.sampler = sampler, .views = views, .end = end};
    size_t count = end - first;
    int triples[ANCHORS][3];
    bool takes_all = count <= SAMPLED_MAX;
    FrameInfo frame;
    for (size_t i = first; takes_all && find_posed(sampler, &i, end, &frame); i++)
        add_frame(&sample, i, &frame);
    for (size_t i = 0; !takes_all && i < ANCHORS; i++)
        choose_triple(&sample, first + i * count / ANCHORS, first + (i + 1) * count / ANCHORS,
                      triples[i]);
    views->count = views->pair_count = 0;
    views->is_video = !takes_all;
    if (sample.count > 1 && !load(&sample, error))
        return false;
    if (takes_all)
        views_pair_nearest(views);
    for (int i = 0; !takes_all && views->count && i < ANCHORS; i++)
        for (int k = 0; k < 3 && triples[i][0] >= 0; k++)
            views_pair(views, triples[i][k], triples[i][(k + 1) % 3]);
    return true;
}

bool sample_one(const Sampler *sampler, size_t index, Views *views, Error *error)
{
    Sample sample = {.sampler = sampler, .views = views};
    sample.count = views->count < VIEWS_CHECKED_MAX &&
                   find_posed(sampler, &index, sampler->source->recording.count, sample.frames);
    return load(&sample, error);
}

void sample_offer(StreamSample *sample, const Frame *frame, const Processing *processing)
{
    Views *views = sample->views;
    pthread_mutex_lock(&sample->lock);
    for (; frame->sequence >> sample->halvings >= STREAM_VIEWS; sample->halvings++) {
        for (int i = 1; i < STREAM_VIEWS / 2; i++)
            views_copy(views, i, views, 2 * i);
        memset(views->items + STREAM_VIEWS / 2, 0, sizeof(View) * STREAM_VIEWS / 2);
    }
    views->count = STREAM_VIEWS;
    if (frame->sequence % ((size_t)1 << sample->halvings) == 0)
        views_take(views, (int)(frame->sequence >> sample->halvings), frame, processing);
    pthread_mutex_unlock(&sample->lock);
}
