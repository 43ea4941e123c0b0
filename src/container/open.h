/* Opens a container of any format, which is told by the content. */
#pragma once

#include "container/container.h"

/* True for a file in one of the formats, or one with such a suffix that is no image. */
bool container_is_file(const char *path);
/* By its name alone. */
bool container_has_suffix(const char *path);
/* True for a folder that has files with the formats' suffixes. */
bool container_is_in_folder(const char *path);

/* Finds every message, but reads few. It copies `path`. Call container_close in any case. */
bool container_open(Container *container, const char *path, int threads, Error *error);
const char *container_format_name(const Container *container);
void container_close(Container *container);
