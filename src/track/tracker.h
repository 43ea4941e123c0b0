/* Odometry: each frame is aligned with the newest key frame, or becomes one. */
#pragma once

#include "track/key_frames.h"
#include "track/turntable.h"

/* One frame, as the tracker takes it. Empty when zeroed; a thread reuses it for each frame. */
typedef struct {
    GivenPose given; /* set it before tracker_input_prepare */
    DepthMap depth_map;
    double depth; /* the median, in metres */
    double noise; /* see depth_noise */
    Pyramid pyramid;
    FrameStatistics statistics;
    DeviceBuffer levels, tally; /* the memory of `pyramid` and of `statistics` */
} TrackerInput;

typedef enum {
    BASIS_NONE,       /* the frame has too little depth, or never came */
    BASIS_UNMEASURED, /* its view leaves some motion free, as a bare wall does */
    BASIS_KEY         /* its pose beside its key frame is known */
} PoseBasis;

typedef struct {
    PoseBasis basis;
    int key;
    Transform frame_from_key;
} TrackedFrame;

/* Where a camera was last seen, and how it moved. */
typedef struct {
    int key;
    size_t sequence;
    Transform frame_from_key;
    Transform next_from_last;         /* the velocity: from its camera to the next frame's */
    int steps;                        /* that were measured, since the piece began */
    double correction, outlier_ratio; /* of the last frame's fit */
    double slack;                     /* since the key frame; see KeyFrame */
    double first_deviation;           /* of the first frame after the key frame */
    GivenPose given;                  /* the last frame's */
    bool prefers_velocity; /* it guessed the last frame better than the given poses did */
    /* Since the last frame that was measured: */
    size_t measured_at;
    double travel; /* in radians */
} Trail;

/* Empty when zeroed. It must not move once used. Free it before the device closes. */
typedef struct {
    bool takes_stills; /* set by the owner: every frame becomes a key frame, without odometry */
    KeyFrames keys;
    TrackedFrame *frames; /* by their sequence numbers */
    size_t frame_count;

    /* The first is that of the newest piece. The second is an older one that may yet go on. */
    Trail trails[2];
    int trail_count;
    Aligner aligner;
    Turntable turntable;
    DeviceFence fence; /* after the last change to the key frames */
} Tracker;

void tracker_free(Tracker *tracker);

/* Fills in an input from a frame, and finishes its queue. Any thread may call it. */
bool tracker_input_prepare(TrackerInput *input, PreparedDepth depth, PixelCounts *counts,
                           Error *error);
void tracker_input_free(TrackerInput *input);

/*
 * Takes one frame at a time, in order; `sequence` counts them, the skipped ones too. Its result is
 * in `frames`. It submits the input's queue, and may not wait for it.
 */
bool tracker_track(Tracker *tracker, TrackerInput *input, size_t sequence, Error *error);
/* Says that the next frame does not follow from the last, as it is of another recording. */
void tracker_interrupt(Tracker *tracker);
