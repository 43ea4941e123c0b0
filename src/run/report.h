/* What a run tells whoever started it. */
#pragma once

#include "sink/kind.h"

typedef enum {
    FRAME_CONVERTED,
    FRAME_EMPTY,   /* no pixel gave a point */
    FRAME_EMPTIED, /* none was in --crop or the chosen part of the mask, which is no fault */
    FRAME_EXISTS,  /* --skip-existing */
    FRAME_UNPOSED, /* skipped because it has no pose */
    FRAME_LOST,    /* skipped because --track found none */
    FRAME_FAILED,
    FRAME_STATUS_COUNT
} FrameStatus;

/* What is left of a frame once the sink is done with it. */
typedef struct {
    FrameInfo info;
    FrameStatus status;
    Error error; /* why it failed, or is unposed or lost */
    Notes notes;
    bool leaves_stale_file; /* it failed, and an older cloud has its output's name */
    size_t points, faces;

    /* Known if the frame is converted, empty or emptied: */
    Rig rig;
    PixelCounts counts;
    Provenance provenance;
    bool is_unplaced; /* it has depth, but no pose */
    bool is_staged;   /* some step ran as a kernel of its own */
} FrameReport;

typedef struct {
    size_t frames[FRAME_STATUS_COUNT];
    size_t colorless_frames; /* converted ones that lack the colour that others have */
    size_t unplaced_frames;  /* those that have depth, but no pose */
    bool lacks_many_poses;   /* they are over a tenth of the frames with depth */
    Totals totals;
    PixelCounts counts; /* of the frames that were converted */
    Device device;
    Notes notes; /* on the run as a whole */
    Profile profile;
} Summary;

/* Called in the frames' order, never by two threads at once. Returning false stops the run. */
typedef struct {
    bool (*on_frame)(void *context, const FrameReport *report, Error *error);
    void *context;
} Listener;
