/* The cameras that a table of poses states beside them. */
#pragma once

#include "recording/poses.h"

/* Gives the frame the camera of its pose. Fails if its calibration states another. */
bool pose_cameras_apply(const Poses *poses, FrameInfo *frame, Error *error);
