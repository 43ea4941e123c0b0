/* Writes poses as TUM lines: time tx ty tz qx qy qz qw, from camera to world. */
#pragma once

#include "base/output.h"
#include "base/transform.h"
#include "cloud/provenance.h"
#include "pose/found_focal.h"

bool pose_write_header(Output *output, bool is_rig, FoundFocal focal, Error *error);
/* `label` is a time in seconds, or a frame number. */
bool pose_write(Output *output, double label, const Transform *world_from_camera, Error *error);
/* A rig's poses are JSON instead, with a key for each camera. The name must pass the first. */
bool pose_can_name_camera(const char *name);
bool pose_write_camera(Output *output, bool is_last, const char *name,
                       const Transform *world_from_camera, Error *error);
/* If frames are missing, ends the file with a comment that says which. */
bool pose_write_gaps(Output *output, const Provenance *provenance, Error *error);
/* True if the file starts with our header, or is a truncated copy of that header. */
bool pose_file_is_ours(const char *path);
/* Reads that comment. A file that is cut short within a line counts as partial. */
Provenance pose_read_gaps(const char *path);
