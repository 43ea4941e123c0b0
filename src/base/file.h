/* Whole-file reads and complete writes. */
#pragma once

#include <sys/types.h>

#include "base/memory.h"

/* An input's name in messages: its path, or "standard input" for "-". */
const char *file_label(const char *path);
/* Fails with the message for a symbolic link whose target is missing. */
bool file_fail_dangling(const char *path, Error *error);

/* Opens a file, or standard input for "-". The caller closes the descriptor. */
bool file_open(const char *path, int *descriptor, Error *error);

/* Replaces `bytes` with the file, followed by a NUL that the size does not count. */
bool file_read(const char *path, size_t limit, Bytes *bytes, Error *error);

/* Like read(2), but retries after a signal and waits on a non-blocking pipe. */
ssize_t file_read_some(int descriptor, void *data, size_t size);

/* Reads the start of a regular file and adds a NUL. Returns the bytes read, or 0 on failure. */
size_t file_peek(const char *path, char *start, size_t capacity);

/* Writes everything, or returns false with errno set. */
bool file_write_all(int descriptor, const void *data, size_t size);
/* All `size` bytes, for a regular file. */
bool file_write_at(int descriptor, const void *data, size_t size, off_t offset);
