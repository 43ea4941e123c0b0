/* Reads calibration files of every style. */
#pragma once

#include "base/path.h"
#include "camera/calibration.h"

#define CALIBRATION_SIZE_MAX MEBIBYTE

/* The FILE of FILE#NAME, or the whole name if a file of that name exists. */
Path calibration_file(const char *name);
/* Loads a preset, a file, FILE#NAME or an iai_kinect2 folder. It borrows `name`. */
bool calibration_load(const char *name, Calibration *calibration, Notes *notes, Error *error);
/* The same, for the colour camera alone: the file's second camera, or else its only one. */
bool calibration_load_color(const char *name, Calibration *calibration, Notes *notes, Error *error);
/* As calibration_load, for a file within another. It borrows `label`. */
bool calibration_parse(ByteView file, const char *label, Calibration *calibration, Notes *notes,
                       Error *error);
/* Reads any file that pose/load.h reads as one transform, or an Azure Kinect's calibration. */
bool extrinsics_load(const char *path, Transform *color_from_depth, Notes *notes, Error *error);
