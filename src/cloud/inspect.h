/* Looks at an existing file: is it a cloud, how was it made, and is it whole? */
#pragma once

#include "cloud/formats.h"

/* False unless the bytes start a cloud in a known format. They must be followed by a NUL. */
bool cloud_parse_header(const char *start, size_t size, CloudFile *file);
/* The same for a regular file. */
bool cloud_inspect(const char *path, CloudFile *file);
/* True if the file holds all that its header promises. */
bool cloud_is_complete(const char *path, const CloudFile *file);
