/* Reads calibration files of every style. */
#pragma once

#include "camera/calibration.h"

#define CALIBRATION_SIZE_MAX MEBIBYTE

/* Takes a preset's name, a file told by its content, or an iai_kinect2 folder. Borrows the name. */
bool calibration_load(const char *name, Calibration *calibration, Notes *notes, Error *error);
/* The same, for the colour camera alone: the file's second camera, or else its only one. */
bool calibration_load_color(const char *name, Calibration *calibration, Notes *notes, Error *error);
/* Reads a depth-to-colour motion from a matrix in text, from JSON or from YAML. */
bool calibration_load_extrinsics(const char *path, Transform *depth_to_color, Error *error);
/* What a message calls a file that may hold a camera in a form that is not read, or else NULL. */
const char *calibration_unread_format(const char *path);
