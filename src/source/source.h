/* The first step: yields the chosen frames in order, with their cameras, masks and poses. */
#pragma once

#include "discover/homes.h"
#include "recording/side_images.h"
#include "source/kind.h"

/* A stream's frame keeps its strings and containers for at least this many more frames. */
enum { SOURCE_FRAMES_KEPT = 2048 };

/* Closed when zeroed. It must not move while open. */
typedef struct {
    const SourceChoices *choices;
    const SourceKind *kind;
    Recording recording; /* all frames, chosen or not; of a stream, only the latest */
    SideImages masks, labels;
    Poses poses;
    FoundFocal focal; /* its owner may set it, for all frames */
    size_t total;     /* of the chosen frames; 0 for a stream */
    size_t passed;    /* frames so far, chosen or not */

    /* A stream's memory stays flat: it fills one string pool while the one before still lives. */
    StringPool lasting_strings, older_strings;
    size_t frames_in_pool;

    Homes homes;            /* of frames that are named alone or in a list */
    Notes early_notes;      /* from source_peek, which the next frame will carry */
    double last_pose_label; /* of a stream's frames */
} Source;

typedef enum { NEXT_FRAME, NEXT_END, NEXT_FAILED } NextResult;

/* True if some kind of source reads the file or folder at `path` as a whole recording. */
bool source_is_recording(const char *path);

/* It borrows the choices. Call source_close whatever the result. */
bool source_open(Source *source, const SourceChoices *choices, Notes *notes, Error *error);
/* Points `*frame` at the next chosen frame in `recording`. It waits for a stream until `*stop`. */
NextResult source_next(Source *source, const atomic_bool *stop, FrameInfo **frame, Error *error);
/* Matches the frames in `recording` with their other files. Call it for each frame of a stream. */
bool source_match(Source *source, Notes *notes, Error *error);
/* Completes a copy of a frame from source_next. An ERROR_INPUT concerns that frame alone. */
bool source_complete(Source *source, FrameInfo *frame, Notes *notes, Error *error);
/* Completes any frame out of turn, without its colour. False if it will fail. Not for a stream. */
bool source_peek(Source *source, size_t index, FrameInfo *frame);
/* Applies what the check of its poses has found. */
bool source_obey(Source *source, PoseRuling ruling, Error *error);
/* Goes on from the frame that has this place among all. Not for a stream. */
void source_seek(Source *source, size_t index);
void source_close(Source *source);

/* True while frames are still to come, as from a pipe. source_open has read any others. */
static inline bool source_is_stream(const Source *source)
{
    return source->recording.has_more;
}

/* The focal length that its poses were saved with, or else the one that its owner has set. */
static inline FoundFocal source_focal(const Source *source)
{
    return source->poses.trajectory.focal.pixels > 0 ? source->poses.trajectory.focal
                                                     : source->focal;
}
