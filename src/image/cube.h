/* 3-D colour tables in the .cube format. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum { CUBE_SIZE_MAX = 129 };

/* A zeroed ColorCube means no table. It owns its entries. */
typedef struct {
    int size;
    double domain_min[3], domain_max[3];
    float *entries; /* size^3 of r, g, b, 0; red changes fastest */
    uint64_t hash;  /* of all the above */
} ColorCube;

/* Call cube_free whatever the result. */
bool cube_load(const char *path, ColorCube *cube, Error *error);
void cube_free(ColorCube *cube);
