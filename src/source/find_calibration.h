/* The calibration that lies beside a recording's frames. */
#pragma once

#include "source/recording.h"

/*
 * Sets recording->calibration, or gives each frame its own. Where the user has given a camera or a
 * focal length, only files that are named as calibrations count; with a camera, a fault in one is
 * no more than a warning.
 */
bool find_calibration(Recording *recording, bool camera_given, bool focal_given, Notes *notes,
                      Error *error);
