/* Adds clouds to a VoxelGrid, through a cache that belongs to one thread. */
#pragma once

#include "scene/voxel_grid.h"

typedef struct VoxelCache VoxelCache;

/* NULL when memory runs out. voxel_cache_destroy accepts NULL. */
VoxelCache *voxel_cache_create(void);
void voxel_cache_destroy(VoxelCache *cache);

/*
 * False if a point plus `origin` is so far out that its cell index overflows 32 bits. `reach` is an
 * upper bound on the cloud's coordinates; it usually saves checking each point.
 */
bool voxel_can_hold(double size, const Cloud *cloud, const double origin[3], double reach);

/* Adds `origin` in double precision. Check voxel_can_hold first. Threads may share a grid. */
bool voxel_add(VoxelGrid *grid, VoxelCache *cache, const Cloud *cloud, const double origin[3],
               Error *error);
