/* The formats that people keep such data in and that are not read, each with its way out. */
#pragma once

#include "base/memory.h"

/* The way out for frames that share a file. */
#define UNPACK_FRAMES "unpack it into a folder with samples/unpack-frames.py"

/* What the file was given as, which decides the way out. */
typedef enum { UNREAD_AS_FRAMES, UNREAD_AS_NUMBERS } UnreadUse;

/*
 * The format's name, such as "an HDF5 file", or NULL. `start` is the file or its first few
 * kilobytes. The suffix of `label` counts only for binary files that have no magic bytes.
 */
const char *unread_format(ByteView start, const char *label);
/* Fails for such a format, with its name and the way out. */
bool unread_check(ByteView start, const char *label, UnreadUse use, Error *error);
/* The same for a regular file, of which it reads the start. Any other path passes. */
bool unread_check_file(const char *path, UnreadUse use, Error *error);
/* True for a ZIP whose first member is a NumPy array. That is read, unlike any other ZIP. */
bool unread_is_npz(ByteView start);
