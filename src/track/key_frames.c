#include "track/key_frames.h"

#include <limits.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/vector.h"

/* The buffer starts with room for so many pyramids. */
enum { FIRST_ROOM = 8 };

bool key_frames_add(KeyFrames *keys, DeviceQueue *queue, const Pyramid *own, KeyFrame key,
                    Error *error)
{
    size_t floats = (size_t)pyramid_size(own->finest), used = keys->floats * sizeof(cl_float);
    size_t needed = used + floats * sizeof(cl_float),
           limit = queue->context->traits.buffer_size_max;
    limit = limit / sizeof(cl_float) < INT_MAX ? limit : (size_t)INT_MAX * sizeof(cl_float);
    if (needed > limit)
        return fail_fatally(error,
                            "the recording outgrows device %s here, at %zu key frames; track it in "
                            "parts, with --frames",
                            queue->context->device.name, keys->count);
    size_t room = (used ? 2 : FIRST_ROOM) * needed;
    if (needed > keys->pyramids.size)
        buffer_grow(queue, &keys->pyramids, room < limit ? room : limit, used);
    key.pyramid = pyramid_copy(own, queue, &keys->pyramids, (int)keys->floats);
    keys->floats += floats;
    return ARRAY_APPEND(keys->items, keys->count, error, key);
}

void key_frames_complete(KeyFrames *keys, DeviceQueue *queue)
{
    KeyFrame *key = &keys->items[keys->count - 1];
    pyramid_downsample(&key->pyramid, queue);
    double depth = outline_take(&key->pyramid, queue, &keys->scratch, &key->shell, &key->outline);
    key->depth = depth > 0 ? depth : key->depth;
}

Attempt key_frames_attempt(const KeyFrames *keys, int model, const Pyramid *frame,
                           const Transform *frame_from_model)
{
    const KeyFrame *key = &keys->items[model];
    return (Attempt){.frame = *frame,
                     .model = key->pyramid,
                     .shell = key->shell,
                     .depth = key->depth,
                     .frame_from_model = *frame_from_model,
                     .level = COARSEST,
                     .color_registration = key_frames_color_registration(keys)};
}

double key_frames_color_registration(const KeyFrames *keys)
{
    /* A few frames cannot show it, and a small error in it misleads views that are far apart. */
    if (keys->is_rig)
        return 0;
    double fraction = (keys->edges_for + PRIOR_EDGES_FRACTION * PRIOR_EDGES) /
                      (keys->edges_for + keys->edges_against + PRIOR_EDGES);
    return fmin(fmax((fraction - UNREGISTERED_EDGES_FRACTION) /
                         (REGISTERED_EDGES_FRACTION - UNREGISTERED_EDGES_FRACTION),
                     0),
                1);
}

static void refocus_outline(Outline *outline, float factor)
{
    for (int i = 0; i < outline->count; i++) {
        double normal[3] = {outline->normals[0][i] * factor, outline->normals[1][i] * factor,
                            outline->normals[2][i]};
        vector_normalize(normal);
        for (int axis = 0; axis < 3; axis++) {
            outline->places[axis][i] /= axis < 2 ? factor : 1;
            outline->normals[axis][i] = (float)normal[axis];
        }
    }
}

void key_frames_refocus(KeyFrames *keys, float factor)
{
    for (KeyFrame *key = keys->items; key && key < keys->items + keys->count; key++) {
        Level *view = &key->pyramid.finest;
        bool is_noisy = view->sharpness < view->fx;
        view->fx *= factor;
        view->fy *= factor;
        view->sharpness = is_noisy ? fminf(view->sharpness, view->fx) : view->fx;
        for (int i = 0; i < key->shell.count; i++) {
            key->shell.planes[i][0] *= factor;
            key->shell.planes[i][1] *= factor;
        }
        refocus_outline(&key->outline, factor);
    }
}

void key_frames_free(KeyFrames *keys)
{
    free(keys->items);
    FREE_BUFFERS(&keys->pyramids);
    outline_scratch_free(&keys->scratch);
}
