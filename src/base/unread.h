/* The formats that people keep such data in and that are not read, each with its way out. */
#pragma once

#include "base/memory.h"

/* The way out for frames that share a file. */
#define UNPACK_FRAMES "unpack it into a folder with samples/unpack-frames.py"

#define ZIP_MAGIC "PK\3\4"

/* What the file was given as, which decides the way out. */
typedef enum { UNREAD_AS_FRAMES, UNREAD_AS_NUMBERS } UnreadUse;

/*
 * Fails for such a format, with its name and the way out. `start` is the file or its first few
 * kilobytes. The suffix of `label` counts only for binary files that have no magic bytes.
 */
bool unread_check(ByteView start, const char *label, UnreadUse use, Error *error);
/* As file_read, but it fails for such a format by its name, even if the file is too large. */
bool file_read_numbers(const char *path, size_t limit, Bytes *file, Error *error);
/* True for a ZIP whose first member is a NumPy array. That is read, unlike any other ZIP. */
bool unread_is_npz(ByteView start);
