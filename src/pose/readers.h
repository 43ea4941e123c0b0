/* The readers behind trajectory_load. Each adds the file's poses to an empty trajectory. */
#pragma once

#include "pose/trajectory.h"
#include "text/document.h"

/* How a file starts that --save-poses wrote: a rig's first key, and any other's first line. */
#define OUR_RIG_KEY "rgbd2ply rig"
#define OUR_POSES_MARK "# rgbd2ply poses: camera to world; a frame that is not listed has none"

#define NUMBERED_QUATERNION                                                                        \
    "q1 to q4 do not say which is the scalar part, and ABB's robots put it first; call them qx, "  \
    "qy, qz and qw"

/* `*has_titles` is true if column titles name a pose, so that the text can be nothing else. */
bool trajectory_read_text(Text *text, Trajectory *trajectory, bool *has_titles, Error *error);
bool trajectory_read_launch(Text *text, Trajectory *trajectory, Error *error);
/* JSON, YAML or XML: a known program's layout, or else as trajectory_read_keys. */
bool trajectory_read_document(Node root, Trajectory *trajectory, bool *is_found, Error *error);
/* `*is_found` is false if it fails because no key holds anything like a transform. */
bool trajectory_read_keys(Node root, Trajectory *trajectory, bool *is_found, Error *error);
