/* Encodes a texture's image. */
#pragma once

#include "base/memory.h"

/* Takes rows of RGB bytes. The caller frees `file` whatever the result. */
bool jpeg_encode(const uint8_t *pixels, int width, int height, Bytes *file, Error *error);
/* True if jpeg_encode made this file. */
bool jpeg_is_ours(const char *path);
