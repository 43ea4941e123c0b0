/* Tells what an image file holds, to sort a folder's files before any frame is loaded. */
#pragma once

#include "image/image.h"

typedef enum {
    LOOKS_UNKNOWN, /* it cannot be read */
    LOOKS_LIKE_DEPTH,
    LOOKS_LIKE_PICTURE
} Looks;

/* Decodes a regular file. False if that fails. The caller frees the image in either case. */
bool image_probe_pixels(const char *path, Image *image);
/* The same for a caller that wants the cause of a failure. It would also consume a pipe. */
bool image_read_file(const char *path, Image *image, Error *error);
Looks image_looks(const Image *image);
/* LOOKS_UNKNOWN unless the header alone tells, as in most formats but TIFF, EXR and CSV. */
Looks image_probe_header(const char *path);
/* It decodes the file only if the header does not tell. */
Looks image_probe(const char *path);
/*
 * Fails for a format that is not read, or a stack of frames, so that this can be said before any
 * complaint about poses or options. It passes a damaged image, and any path but a regular file's.
 */
bool image_check_is_one_frame(const char *path, bool is_depth, Error *error);
/* This decodes the whole file. False if that fails. */
bool image_probe_size(const char *path, int *width, int *height);
