#include "scene/voxel_list.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"

typedef struct {
    uint32_t cell[3], count;
    int64_t sums[];
} Voxel;

/* A voxel's place in the output's order. */
typedef struct {
    uint32_t hash, index;
} Rank;

/*
 * The order is by a hash of each block of 8x8x8 cells, cut to GROUP_BITS, then by the cell's own
 * hash, then by its bytes. Any fixed order would do, but this one keeps the bytes of older files.
 */
enum { GROUP_BITS = 6 };
/* How many voxels ahead of their use they are fetched, as the order jumps about in memory. */
enum { FETCH_AHEAD = 16 };

bool voxel_fail_full(Error *error)
{
    return fail_fatally(error, "over 2^32 points fall in one cell; lower --voxel");
}

static bool fail_for_memory(Error *error)
{
    return fail_fatally(error, "out of memory for the occupied cells; raise --voxel");
}

static size_t voxel_size(const VoxelList *list)
{
    return sizeof(uint32_t) * VOXEL_WORDS(list->has_normals);
}

static const Voxel *voxel_at(const VoxelList *list, size_t index)
{
    return (const Voxel *)(list->data + index * voxel_size(list));
}

static uint32_t hash_of(const Voxel *voxel)
{
    return hash_cell(voxel->cell[0], voxel->cell[1], voxel->cell[2]);
}

static size_t bucket_of(const Voxel *voxel, size_t buckets_in_group)
{
    const uint32_t *cell = voxel->cell;
    size_t group = hash_cell(cell[0] >> 3, cell[1] >> 3, cell[2] >> 3) >> (32 - GROUP_BITS);
    return group * buckets_in_group + (size_t)((uint64_t)hash_of(voxel) * buckets_in_group >> 32);
}

static bool precedes(const VoxelList *list, Rank a, Rank b)
{
    return a.hash != b.hash
               ? a.hash < b.hash
               : memcmp(voxel_at(list, a.index), voxel_at(list, b.index), sizeof(uint32_t[3])) < 0;
}

static void sort_bucket(const VoxelList *list, Rank *first, const Rank *end)
{
    for (Rank *next = first + 1; next < end; next++) {
        Rank rank = *next, *at = next;
        for (; at > first && precedes(list, rank, at[-1]); at--)
            *at = at[-1];
        *at = rank;
    }
}

/* A bucket sort, with about two voxels in a bucket. The caller frees the result. NULL on failure.
 */
static Rank *put_in_order(const VoxelList *list, Error *error)
{
    size_t in_group = (list->count >> (GROUP_BITS + 1)) + 1, buckets = in_group << GROUP_BITS;
    uint32_t *starts = calloc(buckets + 1, sizeof *starts);
    Rank *ranks =
        starts && list->count < UINT32_MAX ? calloc(list->count + 1, sizeof *ranks) : NULL;
    if (!ranks) {
        free(starts);
        fail_for_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < list->count; i++)
        starts[bucket_of(voxel_at(list, i), in_group)]++;
    for (size_t i = 0; i < buckets; i++)
        starts[i + 1] += starts[i];
    /* Each bucket fills from its end, so that `starts` comes to deserve its name. */
    for (uint32_t i = 0; i < list->count; i++) {
        const Voxel *voxel = voxel_at(list, i);
        ranks[--starts[bucket_of(voxel, in_group)]] = (Rank){hash_of(voxel), i};
    }
    for (size_t i = 0; i < buckets; i++)
        sort_bucket(list, ranks + starts[i], ranks + starts[i + 1]);
    free(starts);
    return ranks;
}

/* Adds each voxel to the first of its cell, and leaves it with a count of 0. */
static bool sum_repeats(const VoxelList *list, uint8_t *data, const Rank *ranks, Error *error)
{
    Voxel *first = NULL;
    for (const Rank *rank = ranks; rank < ranks + list->count; rank++) {
        Voxel *voxel = (Voxel *)(data + rank->index * voxel_size(list));
        if (!first || memcmp(first->cell, voxel->cell, sizeof voxel->cell) != 0) {
            first = voxel;
            continue;
        }
        if (__builtin_add_overflow(first->count, voxel->count, &first->count))
            return voxel_fail_full(error);
        for (size_t i = 0; i < VOXEL_SUMS(list->has_normals); i++)
            first->sums[i] += voxel->sums[i];
        voxel->count = 0;
    }
    return true;
}

bool voxel_list_unite(VoxelList *list, Bytes *store, Error *error)
{
    size_t added = voxel_list_size(list), size = voxel_size(list);
    if (!bytes_reserve(store, store->size + added, error))
        return fail_for_memory(error);
    if (added > 0)
        memcpy(store->data + store->size, list->data, added);
    VoxelList both = {store->data, store->size / size + list->count, list->has_normals};
    Rank *ranks = put_in_order(&both, error);
    bool ok = ranks && sum_repeats(&both, store->data, ranks, error);
    free(ranks);
    *list = (VoxelList){store->data, 0, list->has_normals};
    for (size_t i = 0; ok && i < both.count; i++)
        if (voxel_at(&both, i)->count > 0)
            memmove(store->data + size * list->count++, voxel_at(&both, i), size);
    store->size = voxel_list_size(list);
    return ok;
}

static Point mean_of(const Voxel *voxel, bool has_normals, double size)
{
    const int64_t count = voxel->count, *n = has_normals ? voxel->sums + SUM_NORMAL : NULL;
    double length = n ? hypot(hypot((double)n[0], (double)n[1]), (double)n[2]) : 0;
    /* Normals from the two sides of a thin sheet can cancel; then any direction will do. */
    Point point = {.normal = {0, 0, -1}};
    for (int i = 0; i < 3; i++) {
        double place = (double)voxel->sums[SUM_PLACE + i] / (double)count + 0.5;
        point.position[i] =
            (float)(((int32_t)voxel->cell[i] + place / (1 << FRACTION_BITS)) * size);
        point.color[i] = (uint8_t)((2 * voxel->sums[SUM_COLOR + i] + count) / (2 * count));
        if (n && length > 0)
            point.normal[i] = (float)((double)n[i] / length);
    }
    return point;
}

bool voxel_list_means(const VoxelList *list, double size, RecordLayout layout, Bytes *records,
                      Error *error)
{
    Rank *ranks = put_in_order(list, error);
    bool ok = ranks && bytes_allocate(records, list->count * layout.size, error);
    for (size_t i = 0; ok && i < list->count; i++) {
        if (i + FETCH_AHEAD < list->count)
            __builtin_prefetch(voxel_at(list, ranks[i + FETCH_AHEAD].index));
        Point point = mean_of(voxel_at(list, ranks[i].index), list->has_normals, size);
        record_store(&point, &layout, records->data + i * layout.size);
    }
    free(ranks);
    return ok;
}
