/* What a kind of sink provides. The table of kinds is in sink.c. */
#pragma once

#include "frame/frame.h"
#include "sink/cloud_outputs.h"

/* What the frames that gave points add up to. */
typedef struct {
    size_t points, faces; /* as written */
    DroppedFaces dropped;
    bool has_color;
    double size[3];        /* of a scene that stands upright: its width, depth and height */
    Provenance provenance; /* of the scene that they form */
} Totals;

typedef struct SinkKind SinkKind;

/* It borrows all but its state and its outputs. It must not move while open. */
typedef struct {
    const OutputChoices *choices;
    const char *viewer_copy; /* where to write one, or NULL */
    TempFiles *temp_files;
    Notes *notes;    /* on the whole run, for `finish` */
    int slots;       /* how many frames may be in flight; Frame's `slot` is below it */
    bool is_level;   /* the scene comes with z up, and its walls along x and y */
    bool is_upright; /* the totals come with the scene's view and size */

    /* One thread makes scene after scene in it, so no frame waits for its turn. See sink_reopen. */
    bool is_private;

    /* Set by sink_open: */
    const SinkKind *kind;
    void *state; /* the kind's own */
    /* A scene's outputs, or the only frame's. The run commits them at its end, with the poses. */
    CloudOutputs outputs;
} Sink;

/* In `fetch` and `add`, an ERROR_INPUT fails that frame alone. Any other error stops the run. */
struct SinkKind {
    bool (*accepts)(const OutputChoices *choices);
    size_t state_size, slot_size; /* the state starts as zeros, and may end in an array of slots */
    bool adds_in_order; /* `add` gets one frame at a time, in order; else any, on many threads */

    /* May be NULL. The device may not be open yet. */
    void (*open)(Sink *sink);
    /*
     * Runs on many threads, for each frame that is prepared and placed. It takes from the device
     * what `add` will need, at least frame->counts, and finishes the frame's queue.
     */
    bool (*fetch)(Sink *sink, Frame *frame, Error *error);
    /*
     * For each frame that has points, or is to get an empty file. If it uses the frame's queue, it
     * finishes or submits that.
     */
    bool (*add)(Sink *sink, Frame *frame, Error *error);
    /* Finishes a scene's outputs, if any frame was added. It may correct `totals`. */
    bool (*finish)(Sink *sink, Totals *totals, DeviceQueue *queue, Error *error);
    void (*close)(Sink *sink); /* may be NULL */
};

/* The records of a cloud in this style. A viewer and the preview need normals to light it. */
static inline RecordLayout sink_layout(const Sink *sink, const CloudStyle *style, bool has_color)
{
    CloudStyle packed = *style;
    packed.normals |= output_is_shown(sink->choices);
    return style_layout(&packed, has_color);
}

/* A `fetch` that leaves the frame in frame->cloud, packed as its file will hold it. */
static inline bool sink_fetch_cloud(Sink *sink, Frame *frame, Error *error)
{
    RecordLayout layout = sink_layout(sink, &frame->style, frame_is_colored(&frame->info));
    return frame_download(frame, &frame->output_from_camera, layout, error);
}
