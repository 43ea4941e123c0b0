/* Keeps frames that can be read only once, as from a pipe, so that a later pass gets them again. */
#pragma once

#include "base/output.h"
#include "recording/frame_info.h"

/* Unused when zeroed. It must not move once it has a frame. */
typedef struct {
    TempFiles *temp_files; /* set it to start; it is borrowed */
    Output file;           /* the images' bytes, each after its size */
    size_t size;
    FrameInfo *frames;
    size_t count;
    bool is_complete; /* the frames are now given again */
} Spool;

/*
 * Copies the frame's image files, and has it read them from the copy from now on. All else that it
 * borrows must last as long as the spool. An ERROR_INPUT concerns this frame alone.
 */
bool spool_copy_images(Spool *spool, FrameInfo *frame, Error *error);
bool spool_add(Spool *spool, const FrameInfo *frame, Error *error);
void spool_free(Spool *spool);
