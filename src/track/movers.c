#include "track/movers.h"

static void add_witness(Witnesses *witnesses, const KeyFrame *key, const Transform *key_from_frame)
{
    witnesses->views[witnesses->count] = key->pyramid.finest;
    transform_to_floats(key_from_frame,
                        &witnesses->view_from_frame[(size_t)witnesses->count++ * 12]);
}

/* The frame's own key frame, the one before it, and those after it, as far as odometry links them.
 */
static Witnesses find_witnesses(const KeyFrames *keys, int own, const Transform *frame_from_key)
{
    const KeyFrame *key = &keys->items[own];
    Witnesses witnesses = {.depth = (float)key->depth};
    Transform key_from_frame = transform_inverse(frame_from_key);
    add_witness(&witnesses, key, &key_from_frame);
    if (key->is_linked) {
        Transform parent_from_frame = motion_between(&key->key_from_parent, &key_from_frame);
        add_witness(&witnesses, &keys->items[key->parent], &parent_from_frame);
    }
    for (int last = own, next = own + 1;
         witnesses.count < MOVER_WITNESSES_MAX && (size_t)next < keys->count &&
         next <= last + PREDICTION_GAP_MAX_FRAMES;
         next++) {
        key = &keys->items[next];
        if (key->is_linked && key->parent == last) {
            key_from_frame = transform_compose(&key->key_from_parent, &key_from_frame);
            add_witness(&witnesses, key, &key_from_frame);
            last = next;
        }
    }
    return witnesses;
}

void movers_drop(const DeviceFrame *frame, const KeyFrames *keys, int key,
                 const Transform *frame_from_key, MoverScratch *scratch)
{
    DeviceQueue *queue = frame->queue;
    ProgramSpec program = {.files = {"track/movers"}};
    program_add_options(&program, "-DHAS_RAYS=%d", frame->rays != NULL);
    DeviceBuffer *marks = &scratch->marks;
    buffer_end_upload(&scratch->uploaded);
    scratch->witnesses = find_witnesses(keys, key, frame_from_key);
    buffer_upload(queue, &scratch->uploaded, &scratch->witnesses, sizeof scratch->witnesses);
    size_t samples = (size_t)MOVER_TILES * MOVER_TILE_SAMPLES;
    buffer_fill(queue, marks, (size_t)2 * (MOVER_TILES * MOVER_TILES + 1), 0);
    queue_launch(queue, &program, "findMovers", grid_per_pixel(samples, samples),
                 ARGS(BUFFER(frame->depth), BUFFER(frame->rays), ARG(frame->params),
                      BUFFER(&keys->pyramids), BUFFER(&scratch->uploaded), BUFFER(marks)));
    queue_launch(
        queue, &program, "dropMovers", grid_per_pixel((size_t)frame->params.height, MOVER_TILES),
        ARGS(BUFFER(frame->depth), BUFFER(frame->statuses), ARG(frame->params), BUFFER(marks)));
}

void mover_scratch_free(MoverScratch *scratch)
{
    FREE_BUFFERS(&scratch->uploaded, &scratch->marks);
}
