/* Writes poses as TUM lines: time tx ty tz qx qy qz qw, from camera to world. */
#pragma once

#include "base/output.h"
#include "base/transform.h"

/* `label` is a time in seconds, or a frame's number. The first pose brings the header with it. */
bool pose_write(Output *output, bool is_first, double label, const Transform *pose, Error *error);
/* Ends the file with a comment that says that frames are missing. */
bool pose_write_partial_mark(Output *output, Error *error);
/* True if this file starts with that header, or ends within it. */
bool pose_file_is_ours(const char *path);
/* True if such a file ends with a whole pose: it is neither cut short nor marked as partial. */
bool pose_file_is_complete(const char *path);
