/* Views of the model from the newest frame and from places all along the way, and their search. */
#pragma once

#include "track/pyramid.h"

enum { KEY_FRAMES_MAX = 512, CANDIDATES_MAX = 3 };

typedef struct {
    Transform pose; /* from camera to world */
    Pyramid pyramid;
} ModelView;

/* Empty when zeroed. It must not move, and only one thread at a time may use it. */
typedef struct {
    ModelView views[KEY_FRAMES_MAX];
    int count, newest;     /* the newest is one of them, */
    bool is_newest_a_key;  /* but unless it is a key frame, the next takes its place */
    DeviceBuffer pyramids; /* of all views, in their order */
    DeviceBuffer costs;
} KeyFrames;

/* A view that a frame resembles, and the motion from it that their likeness suggests. */
typedef struct {
    const ModelView *view;
    Transform guess;
} Candidate;

/*
 * Makes a new newest view, whose pyramid is for the caller to fill. All have the size of the first.
 * `depth` is the scene's, in metres. Failures stay in the queue.
 */
const ModelView *key_frames_add(KeyFrames *keys, DeviceQueue *queue, const Transform *pose,
                                Level finest, double depth);
/* Returns how many candidates there are, the best first. It waits for the device. */
int key_frames_search(KeyFrames *keys, DeviceQueue *queue, const Pyramid *frame,
                      Candidate candidates[CANDIDATES_MAX]);
void key_frames_free(KeyFrames *keys);
