/* Matches frames with the poses of a trajectory; match/join.h describes the method. */
#pragma once

#include "pose/trajectory.h"
#include "recording/recording.h"

/*
 * Sets each frame's `pose` or `lacks_pose`. Call recording_read_names first. `cameras` is NULL, or
 * gets the camera of each frame that has a pose, by the frame's position.
 */
bool join_poses(Recording *recording, const Trajectory *trajectory, const PoseCamera **cameras,
                Notes *notes, Error *error);
