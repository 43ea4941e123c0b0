/* What a run and whoever started it tell each other. */
#pragma once

#include "sink/kind.h"

typedef enum {
    FRAME_CONVERTED,
    FRAME_EMPTY,   /* no pixel gave a point */
    FRAME_EMPTIED, /* --crop or the mask left no point, which is not an error */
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
    bool failed_earlier;    /* an earlier pass has reported this failure */
    bool leaves_stale_file; /* it failed, and an older cloud has its output's name */
    size_t points, faces;

    /* Known if the frame is converted, empty or emptied: */
    RgbdCamera rgbd; /* zeroed if only its tracked pose was wanted, as it is not read again then */
    PixelCounts counts;
    uint32_t depth_checksum;
    Provenance provenance;
    bool is_unplaced; /* it has depth, but no pose */
    bool is_staged;   /* some step ran as a kernel of its own */
} FrameReport;

/* How a run ended that did not have to stop. Only the first lets a script trust all outputs. */
typedef enum {
    OUTCOME_RIGHT,
    OUTCOME_PARTIAL, /* frames failed, the recording is damaged, or many frames lack a pose */
    OUTCOME_NOTHING  /* no frame gave a point, or a pose where only poses are wanted */
} Outcome;

/* How far tracking has moved the given poses, at the median. It is unknown when zeroed. */
typedef struct {
    bool is_known;
    double metres, degrees;
    bool is_dropped; /* it moved some too far, so the given ones are used */
} PoseChange;

typedef struct {
    Outcome outcome;
    bool is_already_there; /* --skip-existing has kept the scene, and nothing else is known */
    size_t frames[FRAME_STATUS_COUNT];
    size_t colorless_frames; /* converted ones that lack the colour that others have */
    size_t unplaced_frames;  /* those that have depth, but no pose */
    bool lacks_many_poses;   /* they are over a tenth of the frames with depth */
    PoseChange refinement;
    Totals totals;
    PixelCounts counts; /* of the frames that were converted */
    Device device;
    Notes notes; /* on the run as a whole */
    Profile profile;
} Summary;

void summary_add(Summary *summary, const FrameReport *report);

/*
 * In PASS_TRACK only a failure is final. PASS_SOLVE has steps in place of frames. PASS_CONVERT then
 * reports every frame, failed or not.
 */
typedef enum { PASS_TRACK, PASS_SOLVE, PASS_CONVERT } PassKind;

typedef struct {
    void (*on_notes)(void *context, const Notes *notes);         /* between passes */
    void (*on_pass)(void *context, PassKind kind, size_t total); /* 0 if that is not known */
    void (*on_step)(void *context);
    /* Called in the frames' order, never by two threads at once. Returning false stops the run. */
    bool (*on_frame)(void *context, const FrameReport *report, Error *error);
    void *context;
} Listener;

/* The caller owns the device, which may serve many runs. A run asks for it once. */
typedef struct {
    DeviceContext *(*open)(void *context, Error *error); /* NULL on failure */
    void *context;
} DeviceOpener;
