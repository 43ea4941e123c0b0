/* Packs rectangles in rows, the tallest first. */
#pragma once

#include <stddef.h>

typedef struct {
    int width, height;
    int left, top; /* set by shelves_pack */
    size_t number; /* the caller's, as the boxes are reordered */
} Box;

/* Returns a box round them all. It is about square, but no wider than `width_max` unless one is. */
Box shelves_pack(Box *boxes, size_t count, int width_max);
