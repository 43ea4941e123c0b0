#include "scene/voxel_list.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/thread.h"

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

static uint32_t bucket_of(const Voxel *voxel, size_t buckets_in_group)
{
    const uint32_t *cell = voxel->cell;
    size_t group = hash_cell(cell[0] >> 3, cell[1] >> 3, cell[2] >> 3) >> (32 - GROUP_BITS);
    return (uint32_t)(group * buckets_in_group +
                      ((uint64_t)hash_of(voxel) * buckets_in_group >> 32));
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

/* A bucket sort, with about two voxels in a bucket. Its parts share out the work. */
typedef struct {
    const VoxelList *list;
    size_t parts, buckets;
    Rank *unsorted; /* with each voxel's bucket in place of its index */
    uint32_t *starts;
    Rank *ranks;
} Sort;

static void find_buckets(void *context, size_t part)
{
    const Sort *sort = context;
    size_t count = sort->list->count, end = count * (part + 1) / sort->parts;
    for (size_t i = count * part / sort->parts; i < end; i++) {
        const Voxel *voxel = voxel_at(sort->list, i);
        sort->unsorted[i] = (Rank){hash_of(voxel), bucket_of(voxel, sort->buckets >> GROUP_BITS)};
    }
}

static void sort_buckets(void *context, size_t part)
{
    const Sort *sort = context;
    size_t end = sort->buckets * (part + 1) / sort->parts;
    for (size_t i = sort->buckets * part / sort->parts; i < end; i++)
        sort_bucket(sort->list, sort->ranks + sort->starts[i], sort->ranks + sort->starts[i + 1]);
}

static void fill_buckets(const Sort *sort)
{
    for (size_t i = 0; i < sort->list->count; i++)
        sort->starts[sort->unsorted[i].index]++;
    for (size_t i = 0; i < sort->buckets; i++)
        sort->starts[i + 1] += sort->starts[i];
    /* Each bucket fills from its end, which leaves `starts` at its start. */
    for (uint32_t i = 0; i < sort->list->count; i++)
        sort->ranks[--sort->starts[sort->unsorted[i].index]] = (Rank){sort->unsorted[i].hash, i};
}

/* The caller frees the result. NULL on failure. */
static Rank *put_in_order(const VoxelList *list, size_t parts, Error *error)
{
    Sort sort = {list, parts, ((list->count >> (GROUP_BITS + 1)) + 1) << GROUP_BITS};
    sort.unsorted = calloc(list->count + 1, sizeof(Rank));
    sort.starts = calloc(sort.buckets + 1, sizeof(uint32_t));
    if (sort.unsorted && sort.starts && list->count < UINT32_MAX)
        sort.ranks = calloc(list->count + 1, sizeof(Rank));
    if (sort.ranks) {
        parallel_run(parts, find_buckets, &sort);
        fill_buckets(&sort);
        parallel_run(parts, sort_buckets, &sort);
    } else {
        fail_for_memory(error);
    }
    free(sort.unsorted);
    free(sort.starts);
    return sort.ranks;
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
    Rank *ranks = put_in_order(&both, 1, error);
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

typedef struct {
    const VoxelList *list;
    const Rank *ranks;
    double size;
    RecordLayout layout;
    size_t parts;
    uint8_t *records;
} Means;

static void pack_means(void *context, size_t part)
{
    const Means *means = context;
    const VoxelList *list = means->list;
    size_t end = list->count * (part + 1) / means->parts;
    for (size_t i = list->count * part / means->parts; i < end; i++) {
        if (i + FETCH_AHEAD < end)
            __builtin_prefetch(voxel_at(list, means->ranks[i + FETCH_AHEAD].index));
        Point point =
            mean_of(voxel_at(list, means->ranks[i].index), list->has_normals, means->size);
        record_store(&point, &means->layout, means->records + i * means->layout.size);
    }
}

bool voxel_list_means(const VoxelList *list, double size, RecordLayout layout, size_t threads,
                      Bytes *records, Error *error)
{
    size_t parts = threads < PARALLEL_PARTS_MAX ? threads : PARALLEL_PARTS_MAX;
    Rank *ranks = put_in_order(list, parts, error);
    bool ok = ranks && bytes_allocate(records, list->count * layout.size, error);
    if (ok)
        parallel_run(parts, pack_means, &(Means){list, ranks, size, layout, parts, records->data});
    free(ranks);
    return ok;
}
