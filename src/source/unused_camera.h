/* A frame that is given alone or in a list keeps the default camera, but never in silence. */
#pragma once

#include "base/notes.h"

/* Warns if a calibration lies beside the depth image, unused. */
bool warn_of_unused_camera(const char *depth, Notes *notes, Error *error);
