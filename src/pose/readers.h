/* The readers behind trajectory_load. Each adds the file's poses to an empty trajectory. */
#pragma once

#include "base/text.h"
#include "pose/trajectory.h"

bool trajectory_read_text(Text *text, Trajectory *trajectory, Error *error);
bool trajectory_read_json(Text *text, Trajectory *trajectory, Error *error);
