/*
 * A turning subject shows as two rigid motions at once. We compare two frames as if the camera were
 * fixed, and align only the pixels that changed. If those turn in place, and that turn would also
 * have changed many of the pixels that stayed the same, no one camera path explains both.
 */
#include "track/turntable.h"

#include <string.h>

#include "base/vector.h"

/* At least these shares of the pixels must stay the same, and must change. */
#define STILL_MIN_FRACTION 0.25
#define CHANGED_MIN_FRACTION 0.005
/* A smaller turn is too small to judge, and the earlier frame is kept until it has grown. */
#define STEP_MIN_RADIANS 0.07
/* Of the still pixels, the turn must leave this share behind, and half as many as it moves. */
#define LEFT_BEHIND_MIN_FRACTION 0.15
/* Of the changed pixels that it maps onto a depth, it must explain this share. */
#define EXPLAINED_MIN_FRACTION 0.6
/* More than a person turns while talking. */
#define TURN_MIN_RADIANS 1.2
/* It must be seen so many times, as one wild fit proves nothing. */
enum { TURN_STEPS_MIN = 4 };
/* A camera that has moved this far, and that explains this share of its view, sees one motion. */
#define MOVED_RADIANS 0.02
#define ONE_MOTION_INLIER_RATIO 0.97
#define ONE_MOTION_GRADIENT_NCC 0.7
/* After a comparison that shows a moving camera, so many frames pass unwatched, to save time. */
enum { REST_FRAMES = 8, AGE_MAX_FRAMES = 64 };

typedef enum { SAW_TOO_LITTLE, SAW_NO_TURN, SAW_MOVING_CAMERA, SAW_TURN } Sight;

static Changes find_changes(Turntable *turntable, DeviceQueue *queue, const Pyramid *frame,
                            const Transform *motion)
{
    const Pyramid *earlier = &turntable->earlier;
    ViewPair pair = pyramid_pair(frame, earlier, motion);
    buffer_fill(queue, &turntable->counts, sizeof(Changes) / sizeof(cl_uint), 0);
    queue_launch(
        queue, &view_program, "findChanges", grid_per_pixel((size_t)pair.model.height, 1),
        ARGS(BUFFER(earlier->buffer), BUFFER(frame->buffer), ARG(pair),
             BUFFER(buffer_reserve(queue, &turntable->changed_levels, earlier->buffer->size)),
             BUFFER(&turntable->counts)));
    const Changes *counts = buffer_download(queue, &turntable->counts, sizeof *counts);
    Changes changes = counts ? *counts : (Changes){0};
    buffer_end_download(queue, &turntable->counts);
    return changes;
}

static Sight look(Turntable *turntable, DeviceQueue *queue, const Pyramid *frame, double depth)
{
    Attempt attempt = {.frame = *frame,
                       .model = turntable->earlier,
                       .depth = depth,
                       .frame_from_model = transform_identity(),
                       .level = FINE_START_LEVEL,
                       .color_registration = 1};
    Changes changes = find_changes(turntable, queue, frame, &attempt.frame_from_model);
    double all = changes.still + changes.changed;
    if (changes.still <= STILL_MIN_FRACTION * all)
        return SAW_MOVING_CAMERA;
    if (changes.changed < CHANGED_MIN_FRACTION * all)
        return SAW_TOO_LITTLE;
    attempt.model.buffer = &turntable->changed_levels;
    pyramid_downsample(&attempt.model, queue);
    Fit fit;
    align(&turntable->aligner, queue, &attempt, 1, &fit);
    if (transform_angle(&fit.frame_from_model) < STEP_MIN_RADIANS)
        return SAW_TOO_LITTLE;
    changes = find_changes(turntable, queue, frame, &fit.frame_from_model);
    if (changes.left_behind < fmax(LEFT_BEHIND_MIN_FRACTION * changes.still, 0.5 * changes.changed))
        return SAW_MOVING_CAMERA;
    if (fit.surface.inlier_ratio < EXPLAINED_MIN_FRACTION)
        return SAW_NO_TURN;
    Twist twist = twist_of(&fit.frame_from_model, depth);
    for (int i = 0; i < 3; i++)
        turntable->turn[i] += twist.along[i];
    turntable->has_turned =
        ++turntable->steps >= TURN_STEPS_MIN && vector_length(turntable->turn) > TURN_MIN_RADIANS;
    return SAW_TURN;
}

void turntable_watch(Turntable *turntable, DeviceQueue *queue, const Pyramid *frame, double depth,
                     const Fit *fit)
{
    if (turntable->has_turned || (turntable->rest > 0 && turntable->rest--))
        return;
    Sight sight = SAW_NO_TURN;
    int age = turntable->age;
    if (fit && fit->surface.inlier_ratio > ONE_MOTION_INLIER_RATIO &&
        fit->gradient_ncc > ONE_MOTION_GRADIENT_NCC &&
        motion_size(&fit->frame_from_model, depth) > MOVED_RADIANS)
        sight = SAW_MOVING_CAMERA;
    else if (age > 0) /* it looks when the age is a power of two */
        sight = age & (age - 1) ? SAW_TOO_LITTLE : look(turntable, queue, frame, depth);

    if (sight == SAW_MOVING_CAMERA) {
        turntable_forget(turntable);
        turntable->rest = REST_FRAMES;
    } else if (sight == SAW_TOO_LITTLE && age < AGE_MAX_FRAMES) {
        turntable->age++;
    } else {
        DeviceBuffer *levels =
            buffer_reserve(queue, &turntable->earlier_levels, frame->buffer->size);
        turntable->earlier = pyramid_copy(frame, queue, levels, 0);
        turntable->age = 1;
    }
}

void turntable_forget(Turntable *turntable)
{
    turntable->age = turntable->rest = turntable->steps = 0;
    memset(turntable->turn, 0, sizeof turntable->turn);
}

void turntable_free(Turntable *turntable)
{
    FREE_BUFFERS(&turntable->earlier_levels, &turntable->changed_levels, &turntable->counts);
    aligner_free(&turntable->aligner);
}
