/* The key frames of a run. Each is a local model, which the frames after it are aligned with. */
#pragma once

#include "track/align.h"
#include "track/given.h"
#include "track/outline.h"

enum { NO_KEY = -1 };

typedef struct {
    size_t sequence; /* of its frame */
    Pyramid pyramid;
    Shell shell;
    Outline outline;
    double depth; /* the median, in metres */

    GivenPose given;
    size_t instant;    /* only those of the same instant are matched, as a rig's subject may move */
    unsigned surface;  /* the pixels that have a depth */
    bool follows_last; /* no gap parts its frame from those of the key frame before it */

    /* The step of odometry that led here. It is no link unless it was measured or bridged. */
    int parent; /* or NO_KEY */
    bool is_linked;
    Transform key_from_parent;
    Spectrum information; /* as in a Fit whose model is the parent */
    double slack;         /* how far unmeasured motion may have put it off, in radians */
} KeyFrame;

/* Empty when zeroed. It must not move, and only one thread at a time may change it. */
typedef struct {
    KeyFrame *items;
    size_t count;
    DeviceBuffer pyramids; /* of all, in their order */
    size_t floats;         /* that they take up */
    OutlineScratch scratch;
    bool is_rig; /* set by the owner: they are of several cameras that should share a view */
    double edges_for, edges_against; /* the sums of all frames' statistics */
} KeyFrames;

/*
 * Adds a key frame with a copy of the finest level of `own`; the items may move. Once that level is
 * as it should be, call key_frames_complete. Other failures than of memory stay in the queue.
 */
bool key_frames_add(KeyFrames *keys, DeviceQueue *queue, const Pyramid *own, KeyFrame key,
                    Error *error);
void key_frames_complete(KeyFrames *keys, DeviceQueue *queue);
/* An attempt to align `frame` with one of them, from the coarsest level. */
Attempt key_frames_attempt(const KeyFrames *keys, int model, const Pyramid *frame,
                           const Transform *frame_from_model);
/* How well colour is registered with depth, from 0 to 1. If it is not, it would bias the pose. */
double key_frames_color_registration(const KeyFrames *keys);
/* Multiplies every key frame's focal length by `factor`, which narrows what it saw. */
void key_frames_refocus(KeyFrames *keys, float factor);
void key_frames_free(KeyFrames *keys);

static inline bool key_frames_trust_given(const KeyFrames *keys, int one, int other)
{
    return keys->items[one].given.is_trusted && keys->items[other].given.is_trusted;
}
