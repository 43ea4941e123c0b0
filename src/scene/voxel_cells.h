/* The inside of a VoxelGrid, for voxel.c (the shared cells) and voxel_feed.c (one thread's sums).
 */
#pragma once

#include "base/hash.h"
#include "scene/voxels.h"

/* A coordinate is a cell number above FRACTION_BITS and a place in that cell below them. */
enum { FRACTION_BITS = 24, NORMAL_ONE = 1 << 20 };
enum { SHARD_BITS = 6, SHARDS = 1 << SHARD_BITS, BATCH_SIZE = 128, SUM_POINTS_MAX = 255 };

typedef uint32_t Words __attribute__((vector_size(16)));

/* The sums of so few points of one cell that 32 and 16 bits hold them. */
typedef struct {
    Words key;    /* the cell's signed numbers, and their hash */
    Words place;  /* x, y, z, and the count with red above it */
    Words normal; /* signed x, y, z, and green with blue above it */
} VoxelSum;

/* Nearby cells share a shard, and so lie close together in memory. */
static inline size_t shard_of(Words key)
{
    return hash_cell(key[0] >> 3, key[1] >> 3, key[2] >> 3) >> (32 - SHARD_BITS);
}

double voxel_size(const VoxelGrid *grid);
/* Adds at most BATCH_SIZE sums to the shard at `index`, under its lock. */
bool voxel_merge(VoxelGrid *grid, size_t index, const VoxelSum *batch, size_t count, bool normals,
                 Error *error);
