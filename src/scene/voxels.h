/*
 * One point a cell floor(p / size): the mean of what fell in it. The sums are integers, so the
 * result does not depend on the order in which threads add their frames.
 */
#pragma once

#include "base/memory.h"
#include "cloud/cloud.h"

typedef struct VoxelGrid VoxelGrid;
/* One thread's working memory for voxel_add. */
typedef struct VoxelCache VoxelCache;

/* These return NULL when memory runs out. The destroy functions accept NULL. */
VoxelGrid *voxel_grid_create(double size);
VoxelCache *voxel_cache_create(void);
void voxel_grid_destroy(VoxelGrid *grid);
void voxel_cache_destroy(VoxelCache *cache);

/*
 * False if a point plus `origin` lies so far out that 32 bits cannot number its cell. No coordinate
 * of the cloud is above `reach`, which spares nearly every cloud a closer look.
 */
bool voxel_can_hold(double size, const Cloud *cloud, const double origin[3], double reach);

/* Adds such a cloud plus `origin`, which keeps far places exact. Threads may share the grid. */
bool voxel_add(VoxelGrid *grid, VoxelCache *cache, const Cloud *cloud, const double origin[3],
               Error *error);

/* Packs the means into `records` in a fixed order and empties the grid. `cloud` borrows them. */
bool voxel_collect(VoxelGrid *grid, RecordLayout layout, Bytes *records, Cloud *cloud,
                   Error *error);
