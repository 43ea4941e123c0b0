/* Judges a file by a few kilobytes of it, so that the search for a camera reads no large file. */
#pragma once

#include "base/memory.h"

typedef struct {
    char start[1 << 14]; /* NUL-terminated */
    size_t size;
    bool is_whole;
    bool is_archive;     /* an NPZ */
    bool is_image;       /* a table or an array of pixels, whatever it is called */
    bool is_pose_table;  /* it has a camera for each frame, as tables of poses may */
    bool has_camera_key; /* in a text or among an archive's names */
} Peek;

/* A file that cannot be read counts as empty. */
void peek_at(Peek *peek, const char *path);
