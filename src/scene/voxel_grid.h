/*
 * A hash table of cells floor(p / size), each with the sums of the points that fell in it. The sums
 * are integers, so the means do not depend on the order in which threads add their frames.
 */
#pragma once

#include "base/hash.h"
#include "base/memory.h"
#include "cloud/cloud.h"

typedef struct VoxelGrid VoxelGrid;

/* NULL when memory runs out. voxel_grid_destroy accepts NULL. */
VoxelGrid *voxel_grid_create(double size);
void voxel_grid_destroy(VoxelGrid *grid);
double voxel_size(const VoxelGrid *grid);

/* Packs the means into `records` in a fixed order and empties the grid. `cloud` borrows them. */
bool voxel_collect(VoxelGrid *grid, RecordLayout layout, Bytes *records, Cloud *cloud,
                   Error *error);

/* The rest is only for voxel_cache.c, which adds the points. */

/*
 * Coordinates are in fixed point: the low FRACTION_BITS are the place within a cell, and the bits
 * above are the cell's index. NORMAL_ONE is 1.0 in a normal. The sum of 255 places or normals fits
 * in 32 bits, and of 255 colour bytes in 16, so a VoxelSum cannot overflow.
 */
enum { FRACTION_BITS = 24, NORMAL_ONE = 1 << 20, SUM_POINTS_MAX = 255 };
/*
 * The grid is split into shards with a lock each, and a whole batch of sums is added per lock. The
 * sizes are chosen so that threads seldom wait and a VoxelCache stays small.
 */
enum { SHARD_BITS = 6, SHARDS = 1 << SHARD_BITS, BATCH_SIZE = 128 };

typedef uint32_t Words __attribute__((vector_size(16)));

/* The sums of at most SUM_POINTS_MAX points of one cell. */
typedef struct {
    Words key;    /* the cell's signed x, y and z, and their hash */
    Words place;  /* x, y, z, and a word with the count in its low half and red in its high half */
    Words normal; /* signed x, y, z, and a word with green and blue likewise */
} VoxelSum;

/* Each block of 8x8x8 cells is in one shard, so that neighbours lie close together in memory. */
static inline size_t shard_of(Words key)
{
    return hash_cell(key[0] >> 3, key[1] >> 3, key[2] >> 3) >> (32 - SHARD_BITS);
}

/* Adds at most BATCH_SIZE sums to the shard at `index`, under its lock. */
bool voxel_merge(VoxelGrid *grid, size_t index, const VoxelSum *batch, size_t count, bool normals,
                 Error *error);
