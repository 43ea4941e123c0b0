/* What a run tells whoever started it. */
#pragma once

#include "camera/rig.h"
#include "cloud/provenance.h"
#include "frame/packer.h"
#include "source/frame_info.h"

typedef enum {
    FRAME_CONVERTED,
    FRAME_EMPTY,   /* no pixel gave a point */
    FRAME_EXISTS,  /* --skip-existing */
    FRAME_UNPOSED, /* skipped for want of a pose */
    FRAME_FAILED,
    FRAME_STATUS_COUNT
} FrameStatus;

typedef struct {
    FrameInfo frame;
    FrameStatus status;
    Rig rig; /* this, the tally and the stamp are known once the frame is converted or empty */
    PixelCounts counts;
    bool is_staged;
    Provenance provenance;
    size_t points, faces;
    bool leaves_stale_file; /* it gave no cloud, and an older one stands under its output's name */
    Notes notes;
    Error error; /* why it failed, or why it is empty or unposed */
} FrameReport;

typedef struct {
    size_t frames[FRAME_STATUS_COUNT];
    size_t points, faces;  /* as written */
    PixelCounts counts;    /* of the frames that were converted */
    Provenance provenance; /* as a merge of the frames gets it */
    int workers;
    Device device;
    Notes notes; /* on the run as a whole */
    Profile profile;
} Summary;

/* Called in the frames' order, never by two threads at once. Returning false stops the run. */
typedef struct {
    bool (*on_frame)(void *context, const FrameReport *report, Error *error);
    void *context;
} Listener;
