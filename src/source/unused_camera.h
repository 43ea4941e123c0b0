/* Frames given singly or in a list use the default camera, even if a calibration is nearby. */
#pragma once

#include "base/notes.h"

/* Warns if there is such an unused calibration near the depth image. */
bool warn_of_unused_camera(const char *depth, Notes *notes, Error *error);
