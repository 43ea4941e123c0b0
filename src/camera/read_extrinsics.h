/* Reads a file that holds the extrinsics alone, or among other things. */
#pragma once

#include "base/notes.h"
#include "base/transform.h"

/* Any file that pose/load.h reads as one transform, or an Azure Kinect's calibration. */
bool extrinsics_load(const char *path, Transform *color_from_depth, Notes *notes, Error *error);
/* The same for a file found in a folder, whose name gives the direction if its keys do not. */
bool extrinsics_load_found(const char *path, Transform *color_from_depth, Notes *notes,
                           Error *error);
