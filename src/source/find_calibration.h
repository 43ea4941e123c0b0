/* Finds the calibration stored with a recording's frames. */
#pragma once

#include "source/recording.h"

/*
 * Sets recording->calibration, or gives each frame its own. If the user gave a camera or a focal
 * length, only files named as calibrations are considered. If the user gave a camera, an error in
 * such a file is only a warning.
 */
bool find_calibration(Recording *recording, bool camera_given, bool focal_given, Notes *notes,
                      Error *error);
