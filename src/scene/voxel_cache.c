/*
 * Neighbouring pixels fall in the same cells, so a small cache sums them first. Evicted sums are
 * batched by shard, so that one lock serves many cells and their CPU cache misses overlap.
 */
#include "scene/voxel_cache.h"

#include <math.h>
#include <stdlib.h>

/* Chosen sizes that affect only speed: a 96 KiB table and a 12 KiB run fit in an L2 cache. */
enum { RECENT_BITS = 11, RECENT_SIZE = 1 << RECENT_BITS, RUN_SIZE = 256 };

struct VoxelCache {
    VoxelSum recent[RECENT_SIZE];
    VoxelSum batches[SHARDS][BATCH_SIZE];
    size_t batched[SHARDS];
};

VoxelCache *voxel_cache_create(void)
{
    return calloc(1, sizeof(VoxelCache));
}

void voxel_cache_destroy(VoxelCache *cache)
{
    free(cache);
}

bool voxel_can_hold(double size, const Cloud *cloud, const double origin[3], double reach)
{
    double limit = size * INT32_MAX;
    if (reach + fabs(origin[0]) + fabs(origin[1]) + fabs(origin[2]) < limit)
        return true;
    for (size_t i = 0; i < cloud->point_count; i++) {
        Point point = cloud_point(cloud, i);
        for (int axis = 0; axis < 3; axis++)
            if (!(fabs(point.position[axis] + origin[axis]) < limit))
                return false;
    }
    return true;
}

static inline int64_t floor_steps(double metres, double step)
{
    double steps = metres / step;
    int64_t whole = (int64_t)steps;
    return whole - ((double)whole > steps);
}

static inline uint32_t normal_to_fixed(float component)
{
    return (uint32_t)(int32_t)(component * NORMAL_ONE);
}

static void quantize(const Cloud *cloud, size_t first, size_t count, const double origin[3],
                     double step, VoxelSum *run)
{
    const uint32_t fraction = (1 << FRACTION_BITS) - 1;
    for (size_t i = 0; i < count; i++) {
        Point point = cloud_point(cloud, first + i);
        int64_t x = floor_steps(point.position[0] + origin[0], step);
        int64_t y = floor_steps(point.position[1] + origin[1], step);
        int64_t z = floor_steps(point.position[2] + origin[2], step);
        uint32_t kx = (uint32_t)(x >> FRACTION_BITS), ky = (uint32_t)(y >> FRACTION_BITS),
                 kz = (uint32_t)(z >> FRACTION_BITS);
        run[i].key = (Words){kx, ky, kz, hash_cell(kx, ky, kz)};
        run[i].place = (Words){(uint32_t)x & fraction, (uint32_t)y & fraction,
                               (uint32_t)z & fraction, 1 | (uint32_t)point.color[0] << 16};
        run[i].normal = (Words){normal_to_fixed(point.normal[0]), normal_to_fixed(point.normal[1]),
                                normal_to_fixed(point.normal[2]),
                                point.color[1] | (uint32_t)point.color[2] << 16};
    }
}

/*
 * Adds `run` to the cache, overwrites it with the evicted sums and returns their count. Hits are
 * unpredictable, so masks replace branches.
 */
static size_t sum_recent(VoxelSum *recent, VoxelSum *run, size_t count)
{
    size_t evicted = 0;
    for (size_t i = 0; i < count; i++) {
        VoxelSum point = run[i], *slot = &recent[run[i].key[3] >> (32 - RECENT_BITS)], held = *slot;
        uint32_t points = held.place[3] & 0xFFFF;
        uint64_t halves[2];
        Words difference = held.key ^ point.key;
        memcpy(halves, &difference, sizeof halves);
        uint32_t hit = ((halves[0] | halves[1]) == 0) & (points < SUM_POINTS_MAX);
        *slot = (VoxelSum){point.key, point.place + (held.place & -hit),
                           point.normal + (held.normal & -hit)};
        run[evicted] = held;
        evicted += !hit & (points > 0);
    }
    return evicted;
}

static bool add_to_batches(VoxelGrid *grid, VoxelCache *cache, const VoxelSum *sums, size_t count,
                           bool normals, Error *error)
{
    for (const VoxelSum *sum = sums; sum < sums + count; sum++) {
        size_t shard = shard_of(sum->key), *batched = &cache->batched[shard];
        cache->batches[shard][*batched] = *sum;
        *batched += sum->place[3] != 0;
        if (*batched < BATCH_SIZE)
            continue;
        *batched = 0;
        if (!voxel_merge(grid, shard, cache->batches[shard], BATCH_SIZE, normals, error))
            return false;
    }
    return true;
}

bool voxel_add(VoxelGrid *grid, VoxelCache *cache, const Cloud *cloud, const double origin[3],
               Error *error)
{
    double step = ldexp(voxel_size(grid), -FRACTION_BITS);
    bool normals = cloud_type(cloud, ATTRIBUTE_NORMAL), ok = true;
    for (size_t first = 0; ok && first < cloud->point_count; first += RUN_SIZE) {
        VoxelSum run[RUN_SIZE];
        size_t left = cloud->point_count - first, count = left < RUN_SIZE ? left : RUN_SIZE;
        quantize(cloud, first, count, origin, step, run);
        ok =
            add_to_batches(grid, cache, run, sum_recent(cache->recent, run, count), normals, error);
    }
    ok = ok && add_to_batches(grid, cache, cache->recent, RECENT_SIZE, normals, error);
    for (size_t shard = 0; ok && shard < SHARDS; shard++)
        ok = voxel_merge(grid, shard, cache->batches[shard], cache->batched[shard], normals, error);
    memset(cache->recent, 0, sizeof cache->recent);
    memset(cache->batched, 0, sizeof cache->batched);
    return ok;
}
