/* What the keys beside a document's poses say of them: their frames, times and cameras. */
#pragma once

#include "pose/trajectory.h"
#include "text/document.h"

bool key_names_camera_matrix(const char *key);
/* `parent` is the object that holds the poses. */
bool trajectory_read_beside(Node parent, Trajectory *trajectory, Error *error);
