/* The readings that join frames with the poses of a trajectory; see join.h. */
#pragma once

#include "pose/trajectory.h"
#include "source/recording.h"

/* Sets each frame's pose, or that it lacks one. The recording's names must have been read. */
bool join_poses(Recording *recording, const Trajectory *trajectory, Notes *notes, Error *error);
