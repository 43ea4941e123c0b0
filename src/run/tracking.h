/* --track as the steps of a run: gives each frame a pose, or the reason why it has none. */
#pragma once

#include "graph/registration.h"
#include "run/frame_queue.h"
#include "run/refinement.h"

typedef struct TrackingSlot TrackingSlot;
typedef struct LoggedFrame LoggedFrame;

/* Closed when zeroed. It must not move while open. */
typedef struct {
    const Settings *settings;
    Tracker tracker;
    Registration registration;
    TrackingSlot *slots; /* one for each frame in flight */
    int slot_count;
    LoggedFrame *log; /* how each frame fared in the pass that tracked it */
    size_t logged;
    Refinement refinement;
    uint64_t recording; /* a hash of the name of the last frame's */
} Tracking;

/* Call tracking_close whatever the result, and before the device closes. */
bool tracking_open(Tracking *tracking, const Settings *settings, int slots, Error *error);
void tracking_close(Tracking *tracking);

/* Any thread may call these two. FRAME_LOST and FRAME_FAILED leave the reason in `error`. */

/*
 * Follows the camera to this prepared frame, after waiting for the frames before it. If the pose
 * `is_needed_now`, the frame gets the one that those frames give it.
 */
FrameStatus tracking_follow(Tracking *tracking, FrameQueue *frames, Frame *frame,
                            bool is_needed_now, Error *error);
/*
 * After tracking_solve, gives a frame its pose. If it `is_loaded` again, this drops its movers
 * where the settings ask for that, and fails if its depth has changed. Otherwise it need not be
 * prepared.
 */
FrameStatus tracking_recall(Tracking *tracking, Frame *frame, bool is_loaded, Error *error);

/* Keeps how a frame fared in the first pass. Call it for each report, in order. */
bool tracking_log(Tracking *tracking, const FrameReport *report, Error *error);
/* Call it between the two passes. */
bool tracking_solve(Tracking *tracking, DeviceQueue *queue, StepListener listener, Error *error);
/* Returns why the frame failed in the first pass, or NULL if it did not. */
const char *tracking_failure(const Tracking *tracking, size_t sequence);
/* Returns why a frame that did not fail has no pose. */
const char *tracking_cause_of_loss(const Tracking *tracking, size_t sequence);
