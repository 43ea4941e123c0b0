/* The one reader of poses and of any other rigid transform. The content tells the format. */
#pragma once

#include "base/notes.h"
#include "pose/trajectory.h"

/* It holds the poses of a BOP scene, beside its cameras. */
#define BOP_CAMERA_FILE "scene_camera.json"

/*
 * Gives the poses as they are stored, and their `sense`. Call trajectory_free whatever the result.
 * The file may hold no pose. `path` is borrowed.
 */
bool trajectory_load(const char *path, Trajectory *trajectory, Error *error);
/* The same for the keys under `name` in a document, or for all of its keys if that is NULL. */
bool trajectory_load_member(const char *path, const char *name, Trajectory *trajectory,
                            Error *error);

/* Reads a file of one transform in the direction of its use. `stated` gets the file's own sense. */
bool transform_parse(ByteView file, const char *label, PoseUse use, Transform *transform,
                     Sense *stated, Notes *notes, Error *error);
/* The same, for --transform and --mount. */
bool transform_load(const char *path, Transform *transform, Sense *stated, Notes *notes,
                    Error *error);
/* Fails unless the trajectory is one rotation and translation, and gives that. */
bool trajectory_only_transform(const Trajectory *trajectory, Transform *transform, Error *error);
