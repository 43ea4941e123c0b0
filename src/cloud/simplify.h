/* --faces for a mesh that is held as records, such as a frame's or a saved file's. */
#pragma once

#include "base/memory.h"
#include "cloud/cloud.h"

/*
 * If the cloud has over `max_faces`, which is not 0, this simplifies it and drops the points that
 * are left in no face. It then borrows from `storage`, which it must not do before, and has no
 * texture.
 */
bool cloud_simplify(Cloud *cloud, size_t max_faces, Bytes *storage, Error *error);
