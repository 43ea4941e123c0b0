/* The colours of a fused surface, averaged in cells, for the parts that no photo shows. */
#pragma once

#include "mesh/mesh.h"
#include "texture/layout.h"

/* Empty when zeroed. The caller frees `cells`, a hash table that is never full. */
typedef struct {
    ColorCell *cells;
    unsigned capacity;
    float voxel;
} FusedColors;

/* Takes a coloured mesh as marching cubes leaves it. Vertices of the `uncolored` colour have none.
 */
bool fused_colors_gather(FusedColors *colors, const Mesh *mesh, double voxel,
                         const uint8_t uncolored[3], Error *error);
