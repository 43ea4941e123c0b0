/* BOP's scene_camera.json: one camera per frame number. pose/read_json.c reads its poses. */
#pragma once

#include "source/recording.h"

#define BOP_CAMERA_FILE "scene_camera.json"

/* Sets `problem` on any frame that the file omits. `path` must outlive the recording. */
bool bop_read_cameras(Recording *recording, const char *path, Error *error);
