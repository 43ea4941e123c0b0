/* The cameras that a table of poses states beside them. */
#pragma once

#include "pose/trajectory.h"
#include "recording/frame_info.h"

/*
 * Gives the frame the camera that the table at `path` states, unless that is NULL. Fails if the
 * frame's calibration states another, and no option states the focal length.
 */
bool pose_camera_apply(const PoseCamera *stated, const char *path, bool focal_given,
                       FrameInfo *frame, Error *error);
