/*
 * Rough normals for points that have no pixel grid, so that a viewer can light them. Points are
 * binned in cells, and a plane is fitted to the means of the 3x3x3 cells around each. For display
 * only.
 */
#pragma once

#include "base/memory.h"
#include "cloud/cloud.h"

typedef struct ShadingCell ShadingCell;

/* Empty when zeroed. It owns its cells. */
typedef struct {
    ShadingCell *cells; /* a hash table */
    size_t capacity;
    double cell_size;
} Shading;

/* Call shading_free whatever the result. */
bool shading_fit(Shading *shading, const Cloud *cloud, Error *error);
/* Sets the normal of one of that cloud's points, to face `eye`. */
void shading_apply(Shading *shading, const float eye[3], Point *point);
void shading_free(Shading *shading);
