/* What the host and the texture's kernels share. It compiles as C and as OpenCL C. */
#ifndef RGBD2PLY_TEXTURE_LAYOUT_H
#define RGBD2PLY_TEXTURE_LAYOUT_H

#include "common/params.h"

/* A photo's number fits in a byte. */
enum { PHOTOS_MAX = 255, NO_PHOTO = 255 };

/* The atlas is cut into square tiles, and no two charts share one. Lengths are in texels. */
enum { TILE_SIDE = 8, CHART_MARGIN = 2 };

/* A texel's owner is a face's number, with that face's distance from the texel in the top bits. */
enum { OWNER_FACE_BITS = 28, OWNER_FACE_MASK = (1 << OWNER_FACE_BITS) - 1 };

/* A photo's exposure varies over it, and it is warped a little, between the nodes of a grid. */
enum { GRID_COLUMNS = 13, GRID_ROWS = 10, GRID_NODES = GRID_COLUMNS * GRID_ROWS };
enum { GRID_MIDDLE = GRID_ROWS / 2 * GRID_COLUMNS + GRID_COLUMNS / 2 };

typedef struct {
    int left, top, width, height; /* its place in the sheet of all photos */
    float fx, fy, cx, cy;
    int has_lens;
    LensParams lens;
    float eye[3];
    float quality;               /* its focal length, lowered if it is blurred */
    float camera_from_world[12]; /* as refined against colour */

    /* Its sight map is a small pinhole image, from the pose by which its depth was fused. */
    float map_from_world[12];
    float map_focal, map_cx, map_cy;
    int map_width, map_height;
    unsigned map_first;
} PhotoParams;

typedef struct {
    float gain[3];
    float shift[2]; /* in pixels */
} GridNode;

typedef struct {
    GridNode nodes[GRID_NODES];
} PhotoGrid;

/* A point of the surface, and the photos that show it best, in order. */
enum { SITE_PHOTOS = 8 };
typedef struct {
    float point[3];
    unsigned face; /* above OWNER_FACE_MASK for a tile that no chart uses */
    unsigned char photos[SITE_PHOTOS];
    unsigned char scores[SITE_PHOTOS]; /* the best has 255, and one that cannot see it 0 */
} Site;

/* What one of a site's best photos shows there. */
enum { SITE_OBSERVATIONS = 5 };
typedef struct {
    float weight; /* 0 if it shows nothing */
    float color[3];
    int node;          /* the nearest of the photo's grid */
    float slope[2];    /* of the brightness, by a pixel across and down */
    float jacobian[6]; /* of the brightness, by a turn and a shift in the camera's axes */
} Observation;

/* Fused colours are averaged in cells of several sizes, which share one hash table. */
enum { COLOR_LEVELS = 6, COLOR_LEVEL_RATIO = 4, COLOR_CELL_VOXELS = 2 };
typedef struct {
    unsigned key; /* 0 for a free entry */
    float sums[3], count;
} ColorCell;

static inline unsigned color_cell_key(int x, int y, int z, int level)
{
    unsigned key = (unsigned)level;
    const int place[] = {x, y, z};
    for (int i = 0; i < 3; i++) {
        key = (key * 0x9E3779B1U + (unsigned)place[i]) * 0x85EBCA6BU;
        key ^= key >> 15;
    }
    return key ? key : 1;
}

#endif
