/* A part of a file in memory, shared with whoever else maps it. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

#include "base/error.h"

/* Empty when zeroed. */
typedef struct {
    void *data;
    size_t size;
} Mapping;

/* Maps `size` bytes from `start`, unless it has as many from there already. NULL on failure. */
void *mapping_cover(Mapping *mapping, int file, off_t start, size_t size, bool writable,
                    Error *error);
void mapping_free(Mapping *mapping);
