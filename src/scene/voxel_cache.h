/* Adds clouds to a VoxelGrid, through a cache that belongs to one thread. */
#pragma once

#include "scene/voxel_grid.h"

typedef struct VoxelCache VoxelCache;

/* NULL when memory runs out. voxel_cache_destroy accepts NULL. */
VoxelCache *voxel_cache_create(void);
void voxel_cache_destroy(VoxelCache *cache);

/*
 * False if a point plus `origin` lies so far out that 32 bits cannot number its cell. `reach` is a
 * bound on the cloud's coordinates, with which nearly every cloud passes without a look at them.
 */
bool voxel_can_hold(double size, const Cloud *cloud, const double origin[3], double reach);

/* Adds each point of such a cloud plus `origin`, in double precision. Threads may share a grid. */
bool voxel_add(VoxelGrid *grid, VoxelCache *cache, const Cloud *cloud, const double origin[3],
               Error *error);
