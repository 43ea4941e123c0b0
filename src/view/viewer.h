/* Hands a cloud to MeshLab, which needs a real file with a suffix. */
#pragma once

#include "base/temp_files.h"

/* Empty when zeroed. It must not move between viewer_prepare and viewer_discard. */
typedef struct {
    TempFile folder;
    TempFile copy;  /* the caller writes the cloud to its path */
    TempFile image; /* of its texture, if it gets one */
    /* The program was only a launcher, so the copy stays. It needs no viewer_discard then. */
    bool is_handed_over;
} Viewer;

/* The copy is called NAME.ply. This also removes the copies that were handed over a day ago. */
bool viewer_prepare(Viewer *viewer, const char *name, TempFiles *temp_files, Error *error);
/* Runs $RGBD2PLY_VIEWER or meshlab on the copy, with no shell, and waits for it. */
bool viewer_show(Viewer *viewer, TempFiles *temp_files, bool stdout_is_taken, Error *error);
/* Removes the copy unless the user saved over it. True if the folder is kept for saved files. */
bool viewer_discard(Viewer *viewer, TempFiles *temp_files);
