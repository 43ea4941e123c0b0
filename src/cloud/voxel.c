#include "cloud/voxel.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* A coordinate is a cell number above FRACTION_BITS and a place in that cell below them. */
enum { FRACTION_BITS = 24, NORMAL_ONE = 1 << 20 };
enum { SHARD_BITS = 6, SHARDS = 1 << SHARD_BITS, RECENT_CELLS = 2048, BATCH_CELLS = 64 };

#define COORDINATE_MAX 0x1p62

typedef struct {
    int64_t key[3];
    int64_t count; /* 0: unused */
    int64_t place[3], color[3], normal[3];
} Cell;

/* A part of the grid with its own lock. Cells lie densely; the slots hash into them. */
typedef struct {
    pthread_mutex_t lock;
    Cell *cells;
    size_t count;
    uint32_t *slots; /* 0, or 1 + an index into cells */
    size_t slot_count;
} Shard;

struct VoxelGrid {
    double size;
    Shard shards[SHARDS];
};

/*
 * Neighbouring pixels fall in the same cells, so a small cache sums them first. What it evicts
 * waits in batches, so that one lock serves many cells and their cache misses overlap.
 */
struct VoxelFeeder {
    Cell recent[RECENT_CELLS];
    Cell batches[SHARDS][BATCH_CELLS];
    size_t batched[SHARDS];
};

VoxelGrid *voxel_grid_create(double size)
{
    VoxelGrid *grid = calloc(1, sizeof *grid);
    if (!grid)
        return NULL;
    grid->size = size;
    for (int i = 0; i < SHARDS; i++)
        grid->shards[i].lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return grid;
}

VoxelFeeder *voxel_feeder_create(void)
{
    return calloc(1, sizeof(VoxelFeeder));
}

static void empty_shard(Shard *shard)
{
    free(shard->cells);
    free(shard->slots);
    shard->cells = NULL;
    shard->slots = NULL;
    shard->count = shard->slot_count = 0;
}

void voxel_grid_destroy(VoxelGrid *grid)
{
    for (int i = 0; grid && i < SHARDS; i++)
        empty_shard(&grid->shards[i]);
    free(grid);
}

void voxel_feeder_destroy(VoxelFeeder *feeder)
{
    free(feeder);
}

static inline uint64_t hash(const int64_t key[3])
{
    uint64_t mixed = (uint64_t)key[0] * 0x9E3779B97F4A7C15U +
                     (uint64_t)key[1] * 0xC2B2AE3D27D4EB4FU +
                     (uint64_t)key[2] * 0x165667B19E3779F9U;
    return mixed ^ mixed >> 32;
}

static inline bool same_key(const int64_t a[3], const int64_t b[3])
{
    return ((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2])) == 0;
}

/* The slot that holds the key, or the free one where it belongs. */
static uint32_t *find_slot(const Shard *shard, const int64_t key[3])
{
    for (size_t at = hash(key);; at++) {
        uint32_t *slot = &shard->slots[at & (shard->slot_count - 1)];
        if (*slot == 0 || same_key(shard->cells[*slot - 1].key, key))
            return slot;
    }
}

static bool make_room(Shard *shard, size_t more)
{
    if (2 * (shard->count + more) <= shard->slot_count)
        return true;
    size_t slot_count = shard->slot_count ? 2 * shard->slot_count : (size_t)4 * BATCH_CELLS;
    Cell *cells =
        slot_count <= UINT32_MAX ? reallocarray(shard->cells, slot_count / 2, sizeof *cells) : NULL;
    if (cells)
        shard->cells = cells;
    uint32_t *slots = cells ? calloc(slot_count, sizeof *slots) : NULL;
    if (!slots)
        return false;
    free(shard->slots);
    shard->slots = slots;
    shard->slot_count = slot_count;
    for (size_t i = 0; i < shard->count; i++)
        *find_slot(shard, cells[i].key) = (uint32_t)i + 1;
    return true;
}

static void merge_batch(Shard *shard, const Cell *batch, size_t count)
{
    size_t mask = shard->slot_count - 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = shard->slots[hash(batch[i].key) & mask];
        const Cell *likely = &shard->cells[slot ? slot - 1 : shard->count];
        __builtin_prefetch(likely->key, 1);
        __builtin_prefetch(&likely->normal[2], 1);
    }
    for (const Cell *from = batch; from < batch + count; from++) {
        uint32_t *slot = find_slot(shard, from->key);
        if (*slot == 0) {
            shard->cells[shard->count] = *from;
            *slot = (uint32_t)++shard->count;
            continue;
        }
        Cell *to = &shard->cells[*slot - 1];
        to->count += from->count;
        for (int i = 0; i < 3; i++) {
            to->place[i] += from->place[i];
            to->color[i] += from->color[i];
            to->normal[i] += from->normal[i];
        }
    }
}

static bool flush_batch(VoxelGrid *grid, VoxelFeeder *feeder, size_t index)
{
    Shard *shard = &grid->shards[index];
    size_t count = feeder->batched[index];
    feeder->batched[index] = 0;
    pthread_mutex_lock(&shard->lock);
    bool ok = make_room(shard, BATCH_CELLS);
    if (ok)
        merge_batch(shard, feeder->batches[index], count);
    pthread_mutex_unlock(&shard->lock);
    return ok;
}

static bool evict(VoxelGrid *grid, VoxelFeeder *feeder, Cell *cell)
{
    if (cell->count == 0)
        return true;
    size_t shard = hash(cell->key) >> (64 - SHARD_BITS);
    feeder->batches[shard][feeder->batched[shard]++] = *cell;
    cell->count = 0;
    return feeder->batched[shard] < BATCH_CELLS || flush_batch(grid, feeder, shard);
}

bool voxel_add(VoxelGrid *grid, VoxelFeeder *feeder, const Cloud *cloud, const double origin[3],
               Error *error)
{
    double step = ldexp(grid->size, -FRACTION_BITS);
    bool ok = true;
    for (size_t index = 0; ok && index < cloud->point_count; index++) {
        Point point = cloud_point(cloud, index);
        int64_t fixed[3], key[3];
        for (int i = 0; i < 3; i++) {
            double steps = (point.position[i] + origin[i]) / step;
            if (!(fabs(steps) < COORDINATE_MAX))
                return fail_fatally(error,
                                    "a point lies 2^38 cells from the origin; raise --voxel");
            fixed[i] = (int64_t)steps;
            fixed[i] -= (double)fixed[i] > steps;
            key[i] = fixed[i] >> FRACTION_BITS;
        }
        Cell *cell = &feeder->recent[hash(key) % RECENT_CELLS];
        if (cell->count == 0 || !same_key(cell->key, key)) {
            ok = evict(grid, feeder, cell);
            *cell = (Cell){.key = {key[0], key[1], key[2]}};
        }
        cell->count++;
        for (int i = 0; i < 3; i++) {
            cell->place[i] += fixed[i] & ((1 << FRACTION_BITS) - 1);
            cell->color[i] += point.color[i];
            if (cloud->layout.normals)
                cell->normal[i] += (int64_t)(point.normal[i] * NORMAL_ONE);
        }
    }
    for (size_t i = 0; ok && i < RECENT_CELLS; i++)
        ok = evict(grid, feeder, &feeder->recent[i]);
    for (size_t i = 0; ok && i < SHARDS; i++)
        ok = flush_batch(grid, feeder, i);
    return ok || fail_fatally(error, "out of memory for the occupied cells; raise --voxel");
}

static Point mean_of(const Cell *cell, double size)
{
    Point point;
    const int64_t *n = cell->normal;
    double length = hypot(hypot((double)n[0], (double)n[1]), (double)n[2]);
    for (int i = 0; i < 3; i++) {
        double place = ldexp((double)cell->place[i] / (double)cell->count + 0.5, -FRACTION_BITS);
        point.position[i] = (float)(((double)cell->key[i] + place) * size);
        point.color[i] = (uint8_t)((2 * cell->color[i] + cell->count) / (2 * cell->count));
        /* Two sides of a thin sheet can cancel; then any direction is as good as another. */
        point.normal[i] = length > 0 ? (float)((double)n[i] / length) : i == 2 ? -1.0F : 0.0F;
    }
    return point;
}

static int compare_cells(const void *first, const void *second, void *cells)
{
    const int64_t *a = ((const Cell *)cells)[*(const uint32_t *)first].key;
    const int64_t *b = ((const Cell *)cells)[*(const uint32_t *)second].key;
    int i = a[2] != b[2] ? 2 : a[1] != b[1] ? 1 : 0;
    return (a[i] > b[i]) - (a[i] < b[i]);
}

bool voxel_collect(VoxelGrid *grid, RecordLayout layout, Bytes *records, Cloud *cloud, Error *error)
{
    *cloud = (Cloud){.layout = layout};
    for (int i = 0; i < SHARDS; i++)
        cloud->point_count += grid->shards[i].count;
    if (!bytes_claim(records, cloud->point_count * record_size(layout), error))
        return false;
    cloud->records = records->data;

    uint8_t *record = records->data;
    for (Shard *shard = grid->shards; shard < grid->shards + SHARDS; shard++) {
        /* Cells stand in the order they came; the slots, no longer needed, hold a sorted one. */
        for (size_t i = 0; i < shard->count; i++)
            shard->slots[i] = (uint32_t)i;
        if (shard->count)
            qsort_r(shard->slots, shard->count, sizeof *shard->slots, compare_cells, shard->cells);
        for (size_t i = 0; i < shard->count; i++, record += record_size(layout)) {
            Point point = mean_of(&shard->cells[shard->slots[i]], grid->size);
            record_pack(&point, layout, record);
        }
        empty_shard(shard);
    }
    return true;
}
