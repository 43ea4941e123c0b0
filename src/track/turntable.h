/* Notices a subject that turns while the camera and the background stand still. */
#pragma once

#include "track/align.h"

/* Empty when zeroed. It must not move, and only one thread at a time may use it. */
typedef struct {
    Pyramid earlier; /* the frame that later ones are compared with, if `age` is above 0 */
    DeviceBuffer earlier_levels, changed_levels, counts;
    Aligner aligner;
    int age;         /* of `earlier`, in frames */
    int rest;        /* the frames to let pass before the next is kept */
    int steps;       /* in which the subject was seen to turn */
    double turn[3];  /* the sum of the subject's rotation vectors */
    bool has_turned; /* far enough to leave no doubt */
} Turntable;

/*
 * Call it for each frame, in order. `fit` is the frame's with its key frame, or NULL. Failures stay
 * in the queue.
 */
void turntable_watch(Turntable *turntable, DeviceQueue *queue, const Pyramid *frame, double depth,
                     const Fit *fit);
/* Says that the next frame is of another recording. */
void turntable_forget(Turntable *turntable);
void turntable_free(Turntable *turntable);
