/* Hands a cloud to MeshLab, which needs a real file with a suffix. */
#pragma once

#include "base/litter.h"

/* Empty when zeroed. It must not move between viewer_prepare and viewer_discard. */
typedef struct {
    LitterItem folder;
    Path file; /* where the caller writes the copy */
} Viewer;

bool viewer_prepare(Viewer *viewer, Litter *litter, Error *error);
/* Runs $RGBD2PLY_VIEWER or meshlab on the file, with no shell, and waits for it. */
bool viewer_show(const Viewer *viewer, bool stdout_is_taken, Error *error);
void viewer_discard(Viewer *viewer, Litter *litter);
