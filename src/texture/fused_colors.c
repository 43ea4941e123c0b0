#include "texture/fused_colors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A cell above the finest level has dozens of vertices, so it needs only one in so many. */
enum { COARSE_STRIDE = 13 };

static unsigned key_at(const float point[3], float side, int level)
{
    int place[3];
    for (int i = 0; i < 3; i++)
        place[i] = (int)fmaxf(fminf(floorf(point[i] / side), 1e9F), -1e9F);
    return color_cell_key(place[0], place[1], place[2], level);
}

/* Coarse levels come first, so that a crowded table loses only detail. */
bool fused_colors_gather(FusedColors *colors, const Mesh *mesh, double voxel,
                         const uint8_t uncolored[3], Error *error)
{
    unsigned capacity = (unsigned)(mesh->vertex_count / 2) + 1024, room = capacity / 4 * 3;
    *colors = (FusedColors){calloc(capacity, sizeof(ColorCell)), capacity, (float)voxel};
    if (!colors->cells)
        return fail_memory(error);
    for (int level = COLOR_LEVELS - 1; level >= 0; level--) {
        float side = (float)(COLOR_CELL_VOXELS * voxel * pow(COLOR_LEVEL_RATIO, level));
        for (size_t i = 0; i < mesh->vertex_count; i += level ? COARSE_STRIDE : 1) {
            if (mesh->views[i] == 0 || memcmp(mesh->colors[i], uncolored, 3) == 0)
                continue;
            unsigned key = key_at(mesh->positions[i], side, level), entry = key % capacity;
            while (colors->cells[entry].key && colors->cells[entry].key != key)
                entry = entry + 1 < capacity ? entry + 1 : 0;
            ColorCell *cell = &colors->cells[entry];
            if (!cell->key && room == 0)
                continue;
            room -= !cell->key;
            cell->key = key;
            cell->count++;
            for (int k = 0; k < 3; k++)
                cell->sums[k] += (float)mesh->colors[i][k] / UINT8_MAX;
        }
    }
    return true;
}
