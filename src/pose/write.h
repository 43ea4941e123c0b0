/* Writes poses as TUM lines: time tx ty tz qx qy qz qw, from camera to world. */
#pragma once

#include "base/output.h"
#include "base/transform.h"

/* `label` is a time in seconds, or a frame's number. The first pose brings the header with it. */
bool pose_write(Output *output, bool is_first, double label, const Transform *pose, Error *error);
/* True if this file starts with that header. */
bool pose_file_is_ours(const char *path);
