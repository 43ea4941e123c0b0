#include "scene/voxel_grid.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct {
    uint32_t key[3], count;
    int64_t place[3], color[3];
} Cell;

typedef struct {
    uint32_t hash;
    uint32_t cell; /* 0: unused; else 1 + an index */
} Slot;

/* A part of the grid with its own lock. `cells` is a dense array; `slots` is its hash index. */
typedef struct {
    _Alignas(64) pthread_mutex_t lock; /* no two shards share a cache line */
    Cell *cells;
    int64_t (*normals)[3]; /* one per cell, or NULL */
    size_t count;
    Slot *slots;
    size_t slot_count;
} Shard;

struct VoxelGrid {
    double size;
    Shard shards[SHARDS];
};

VoxelGrid *voxel_grid_create(double size)
{
    VoxelGrid *grid = aligned_alloc(_Alignof(VoxelGrid), sizeof *grid);
    if (!grid)
        return NULL;
    grid->size = size;
    for (int i = 0; i < SHARDS; i++)
        grid->shards[i] = (Shard){.lock = PTHREAD_MUTEX_INITIALIZER};
    return grid;
}

double voxel_size(const VoxelGrid *grid)
{
    return grid->size;
}

static void empty_shard(Shard *shard)
{
    free(shard->cells);
    free(shard->normals);
    free(shard->slots);
    *shard = (Shard){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void voxel_grid_destroy(VoxelGrid *grid)
{
    for (int i = 0; grid && i < SHARDS; i++)
        empty_shard(&grid->shards[i]);
    free(grid);
}

/* The first slot to probe. It uses the hash's top bits, so slots are nearly sorted by hash. */
static size_t home_of(uint32_t hash, size_t slot_count)
{
    return (size_t)((uint64_t)hash * slot_count >> 32);
}

/* The slot that holds the key, or the free one where it belongs. */
static Slot *find_slot(const Shard *shard, Words key)
{
    for (size_t at = home_of(key[3], shard->slot_count);; at++) {
        Slot *slot = &shard->slots[at & (shard->slot_count - 1)];
        if (slot->cell == 0)
            return slot;
        const uint32_t *held = shard->cells[slot->cell - 1].key;
        if (slot->hash == key[3] && held[0] == key[0] && held[1] == key[1] && held[2] == key[2])
            return slot;
    }
}

static bool grow(Shard *shard, bool with_normals)
{
    size_t slot_count = shard->slot_count ? 2 * shard->slot_count : (size_t)4 * BATCH_SIZE;
    size_t capacity = slot_count / 2;
    Cell *cells =
        capacity < UINT32_MAX ? reallocarray(shard->cells, capacity, sizeof *cells) : NULL;
    if (!cells)
        return false;
    shard->cells = cells;
    if (with_normals) {
        int64_t(*normals)[3] = reallocarray(shard->normals, capacity, sizeof *normals);
        if (!normals)
            return false;
        shard->normals = normals;
    }
    Slot *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < shard->slot_count; i++) {
        Slot slot = shard->slots[i];
        size_t at = home_of(slot.hash, slot_count);
        while (slot.cell && slots[at].cell)
            at = (at + 1) & (slot_count - 1);
        if (slot.cell)
            slots[at] = slot;
    }
    free(shard->slots);
    shard->slots = slots;
    shard->slot_count = slot_count;
    return true;
}

/* False if a cell's count would overflow. */
static bool add_batch(Shard *shard, const VoxelSum *batch, size_t count)
{
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&shard->slots[home_of(batch[i].key[3], shard->slot_count)]);
    for (size_t i = 0; i < count; i++) {
        uint32_t likely = shard->slots[home_of(batch[i].key[3], shard->slot_count)].cell;
        __builtin_prefetch(shard->cells[likely - (likely > 0)].key, 1);
        __builtin_prefetch(&shard->cells[likely - (likely > 0)].color[2], 1);
    }
    for (const VoxelSum *from = batch; from < batch + count; from++) {
        Slot *slot = find_slot(shard, from->key);
        if (slot->cell == 0) {
            shard->cells[shard->count] = (Cell){.key = {from->key[0], from->key[1], from->key[2]}};
            if (shard->normals)
                memset(shard->normals[shard->count], 0, sizeof *shard->normals);
            *slot = (Slot){from->key[3], (uint32_t)++shard->count};
        }
        Cell *to = &shard->cells[slot->cell - 1];
        if (__builtin_add_overflow(to->count, from->place[3] & 0xFFFF, &to->count))
            return false;
        to->color[0] += from->place[3] >> 16;
        to->color[1] += from->normal[3] & 0xFFFF;
        to->color[2] += from->normal[3] >> 16;
        for (int i = 0; i < 3; i++)
            to->place[i] += from->place[i];
        for (int i = 0; i < 3 && shard->normals; i++)
            shard->normals[slot->cell - 1][i] += (int32_t)from->normal[i];
    }
    return true;
}

bool voxel_merge(VoxelGrid *grid, size_t index, const VoxelSum *batch, size_t count, bool normals,
                 Error *error)
{
    Shard *shard = &grid->shards[index];
    pthread_mutex_lock(&shard->lock);
    bool ok = (2 * (shard->count + count) <= shard->slot_count || grow(shard, normals) ||
               fail_fatally(error, "out of memory for the occupied cells; raise --voxel")) &&
              (add_batch(shard, batch, count) ||
               fail_fatally(error, "over 2^32 points fall in one cell; lower --voxel"));
    pthread_mutex_unlock(&shard->lock);
    return ok;
}

static Point mean_of(const Shard *shard, size_t index, double size)
{
    const Cell *cell = &shard->cells[index];
    const int64_t count = cell->count, *n = shard->normals ? shard->normals[index] : NULL;
    double length = n ? hypot(hypot((double)n[0], (double)n[1]), (double)n[2]) : 0;
    /* Normals from the two sides of a thin sheet can cancel; then any direction will do. */
    Point point = {.normal = {0, 0, -1}};
    for (int i = 0; i < 3; i++) {
        double place = ((double)cell->place[i] / (double)count + 0.5) / (1 << FRACTION_BITS);
        point.position[i] = (float)(((int32_t)cell->key[i] + place) * size);
        point.color[i] = (uint8_t)((2 * cell->color[i] + count) / (2 * count));
        if (n && length > 0)
            point.normal[i] = (float)((double)n[i] / length);
    }
    return point;
}

static bool precedes(const Shard *shard, Slot a, Slot b)
{
    return a.hash != b.hash ? a.hash < b.hash
                            : memcmp(shard->cells[a.cell - 1].key, shard->cells[b.cell - 1].key,
                                     sizeof shard->cells->key) < 0;
}

/* Makes the output order repeatable. The slots are nearly sorted, so insertion sort is fast. */
static void sort_slots(Shard *shard)
{
    for (size_t i = 0, sorted = 0; i < shard->slot_count; i++) {
        Slot slot = shard->slots[i];
        if (slot.cell == 0)
            continue;
        size_t at = sorted++;
        for (; at > 0 && precedes(shard, slot, shard->slots[at - 1]); at--)
            shard->slots[at] = shard->slots[at - 1];
        shard->slots[at] = slot;
    }
}

bool voxel_collect(VoxelGrid *grid, RecordLayout layout, Bytes *records, Cloud *cloud, Error *error)
{
    *cloud = (Cloud){.layout = layout};
    for (int i = 0; i < SHARDS; i++)
        cloud->point_count += grid->shards[i].count;
    if (!bytes_allocate(records, cloud->point_count * layout.size, error))
        return false;
    cloud->records = records->data;

    uint8_t *record = records->data;
    for (Shard *shard = grid->shards; shard < grid->shards + SHARDS; shard++) {
        sort_slots(shard);
        for (size_t i = 0; i < shard->count; i++, record += layout.size) {
            Point point = mean_of(shard, shard->slots[i].cell - 1, grid->size);
            record_store(&point, &layout, record);
        }
        empty_shard(shard);
    }
    return true;
}
