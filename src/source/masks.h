/* --mask: one file for all frames, or a folder with a file for each. */
#pragma once

#include "source/recording.h"

/* Empty when zeroed. It borrows its strings. */
typedef struct {
    const char *path; /* NULL: no masks are in use */
    Entries files;    /* of a folder; none if `path` is one file */
    Series names;
} Masks;

/* `path` may be NULL. The files' names go into `strings`. Call masks_free whatever the result. */
bool masks_open(Masks *masks, const char *path, StringPool *strings, Error *error);
/* Finds the files of the frames that the recording now holds. */
bool masks_match(const Masks *masks, Recording *recording, double max_time_diff, Notes *notes,
                 Error *error);
/* Completes frame->mask. Fails if masks are in use and this frame has none. */
bool masks_complete(const Masks *masks, FrameInfo *frame, Error *error);
void masks_free(Masks *masks);
