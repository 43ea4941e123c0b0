/* Follows the camera: each frame is aligned with the volume of those before it, and joins them. */
#pragma once

#include "track/align.h"
#include "track/key_frames.h"

/* What the tracker takes from one frame in flight. */
typedef struct {
    Readings readings;
    Pyramid pyramid;
    Survey survey;
    DeviceBuffer levels, tally; /* behind those two */
} TrackerSlot;

/* Closed when zeroed. It must not move while open. Close it before the device closes. */
typedef struct {
    Volume volume;
    TrackerSlot *slots;
    int slot_count;
    Aligner aligner;
    KeyFrames keys;
    DeviceBuffer marks; /* for movers_remove */

    /* Of the newest frame that was located: */
    size_t sequence;
    Transform velocity; /* the motion to expect from its camera to the next */
    double depth;       /* the scene's mean, in metres */

    double more_on_edges, less_on_edges; /* the sums of all surveys */
} Tracker;

/* `slots` is as a Sink's. Call tracker_close whatever the result. */
bool tracker_open(Tracker *tracker, double voxel_size, int slots, Error *error);
void tracker_close(Tracker *tracker);

/* Runs on many threads, for a prepared frame. It fills in frame->counts and finishes the queue. */
bool tracker_fetch(Tracker *tracker, Frame *frame, Error *error);

/* These two take one frame at a time, in order. */

/* Sets the frame's `pose`; or else `lacks_pose`, with the reason in `error`, and is still true. */
bool tracker_locate(Tracker *tracker, Frame *frame, Error *error);
/* For a frame that was located, and has been placed since. It submits the queue. */
bool tracker_add(Tracker *tracker, Frame *frame, Error *error);
