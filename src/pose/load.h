/* Reads a file of camera poses. The format is detected from the content. */
#pragma once

#include "base/notes.h"
#include "pose/trajectory.h"

#define TRAJECTORY_SIZE_MAX (32 * MEBIBYTE)
/* It holds the poses of a BOP scene, beside its cameras. */
#define BOP_CAMERA_FILE "scene_camera.json"

/* Call trajectory_free whatever the result. The file may hold no pose. `path` is borrowed. */
bool trajectory_load(const char *path, Trajectory *trajectory, Error *error);
/* A file of one pose, read in the direction that its format has. It must be a true rotation. */
bool pose_load_one(const char *path, Transform *pose, Notes *notes, Error *error);
