/* BOP's scene_camera.json: a camera under each frame's number. pose/read_json.c reads its poses. */
#pragma once

#include "source/recording.h"

#define BOP_CAMERA_FILE "scene_camera.json"

/* A frame that the file leaves out gets a problem. `path` must last as long as the recording. */
bool bop_read_cameras(Recording *recording, const char *path, Error *error);
