/* BOP's scene_camera.json: a camera, and perhaps a pose, under each frame's number. */
#pragma once

#include "base/document.h"
#include "pose/trajectory.h"
#include "source/recording.h"

#define BOP_CAMERA_FILE "scene_camera.json"

/* A frame that the file leaves out gets a problem. `path` must last as long as the recording. */
bool bop_read_cameras(Recording *recording, const char *path, Error *error);
bool bop_read_poses(Node root, Trajectory *trajectory, Error *error);
