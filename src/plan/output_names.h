/* Names the files that a run will write, and has the guard check each name. */
#pragma once

#include "guard/claims.h"
#include "guard/guard.h"
#include "plan/settings.h"
#include "source/source.h"

/* Closed when zeroed. It borrows the first two. */
typedef struct {
    const Settings *settings;
    StringPool *strings; /* the source's, so that a name lasts as long as its frame */
    bool is_stream;
    size_t lines, repeats; /* of a stream, so far */
    Guard guard;
    Claims claims;
} OutputNames;

/* A cloud's name: its depth image's, without the folder, the suffix and a last .depth or _depth. */
Path output_name_after(const char *depth);
/* That name in the output's folder, with the format's suffix. NULL on failure. */
const char *output_in_folder(const OutputChoices *output, const char *depth, StringPool *strings,
                             Error *error);

/* Tells the guard of the source's files other than frames, and claims the whole run's outputs. */
bool output_names_open(OutputNames *names, const Settings *settings, Source *source, Error *error);
/* Tells the guard of a frame's files, and names and claims the frame's outputs. */
bool output_names_add_frame(OutputNames *names, FrameInfo *frame, Notes *notes, Error *error);
/* Fails if the frame's own outputs would destroy a file. */
bool output_names_check_frame(OutputNames *names, const FrameInfo *frame, Error *error);
/* The same for the outputs of the whole run: one cloud, the preview, the poses and --json. */
bool output_names_check_run(OutputNames *names, Error *error);
void output_names_close(OutputNames *names);
