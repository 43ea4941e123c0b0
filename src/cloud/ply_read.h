/* Reads back a whole PLY that rgbd2ply wrote. */
#pragma once

#include "base/memory.h"
#include "cloud/format.h"

#define PLY_COMMENT "comment rgbd2ply"

/* As a CloudFormat's `parse_header`. */
bool ply_parse_header(const char *start, size_t size, CloudFile *file);
/*
 * Reads the body that follows a header which cloud_parse_header has parsed. A NUL must follow the
 * content. The cloud borrows from the content and from `storage`, and its faces' corners are among
 * its points. Another program's PLY is only checked for its size, and `records` stays NULL.
 */
bool ply_read_body(const char *content, size_t size, CloudFile *file, Bytes *storage, Error *error);
