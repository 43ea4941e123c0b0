/*
 * A whole cloud is sampled by Floyd's algorithm (Bentley and Floyd, "A Sample of Brilliance", CACM
 * 1987), with a bitmap for its set so that points keep their order. A stream is sampled by
 * Waterman's algorithm R (see Vitter, "Random Sampling with a Reservoir", TOMS 1985). A part
 * that is larger than the reservoir needs only a draw for each place, and then Floyd's algorithm.
 */
#include "cloud/sampling.h"

#include "base/hash.h"
#include "base/random.h"

uint64_t sampling_seed(long seed, const char *name)
{
    return hash_text(hash_bytes(0, &seed, sizeof seed), name);
}

/* Sets `count` of `total` bits, with one draw for each. */
static void pick(uint64_t *bits, size_t total, size_t count, uint64_t seed)
{
    for (size_t last = total - count; last < total; last++) {
        size_t drawn = random_below(&seed, last + 1);
        drawn = bits[drawn / 64] >> drawn % 64 & 1 ? last : drawn;
        bits[drawn / 64] |= (uint64_t)1 << drawn % 64;
    }
}

bool sampling_draw(Cloud *cloud, size_t count, uint64_t seed, Bytes *storage, Error *error)
{
    size_t total = cloud->point_count, size = cloud->layout.size, words = total / 64 + 1;
    if (!bytes_allocate(storage, words * sizeof(uint64_t) + count * size, error))
        return false;
    uint64_t *picked = memset(storage->data, 0, words * sizeof *picked);
    uint8_t *records = (uint8_t *)(picked + words), *next = records;
    for (size_t copy = 0; copy < count / total; copy++)
        next = mempcpy(next, cloud->records, total * size);
    pick(picked, total, count % total, seed);
    for (size_t word = 0; word < words; word++)
        for (uint64_t bits = picked[word]; bits; bits &= bits - 1)
            next = mempcpy(
                next, cloud->records + (64 * word + (size_t)__builtin_ctzll(bits)) * size, size);
    cloud->records = records;
    cloud->point_count = count;
    return true;
}

/* Draws without replacement whether each place goes to the part, and then which points fill them.
 */
static bool add_large_part(Reservoir *reservoir, const Cloud *part, Error *error)
{
    size_t size = part->layout.size, capacity = reservoir->capacity, taken = 0;
    uint64_t total = reservoir->seen + part->point_count, replay = reservoir->random;
    for (size_t place = 0; place < capacity; place++)
        taken += random_below(&reservoir->random, total - place) < part->point_count - taken;
    Cloud drawn = *part;
    if (!sampling_draw(&drawn, taken, random_below(&reservoir->random, UINT64_MAX),
                       &reservoir->drawn, error))
        return false;
    for (size_t place = 0, next = 0; next < taken; place++)
        if (random_below(&replay, total - place) < part->point_count - next)
            memcpy(reservoir->records.data + place * size, drawn.records + next++ * size, size);
    return true;
}

/* The Nth point takes a random place with a chance of capacity / N. */
static void add_each_point(Reservoir *reservoir, const Cloud *part)
{
    size_t size = part->layout.size, capacity = reservoir->capacity;
    uint64_t seen = reservoir->seen, random = reservoir->random;
    uint8_t *records = reservoir->records.data;
    for (size_t i = 0; i < part->point_count; i++, seen++) {
        uint64_t place = seen < capacity ? seen : random_below(&random, seen + 1);
        if (place < capacity)
            memcpy(records + place * size, part->records + i * size, size);
    }
    reservoir->random = random;
}

bool reservoir_add(Reservoir *reservoir, const Cloud *part, Error *error)
{
    size_t capacity = reservoir->capacity;
    uint64_t seen = reservoir->seen;
    size_t held = seen + part->point_count < capacity ? seen + part->point_count : capacity;
    if (!bytes_reserve(&reservoir->records, held * part->layout.size, error))
        return false;
    /* A reservoir that is partly full has places that hold no point to keep. */
    if (part->point_count <= capacity || (seen > 0 && seen < capacity))
        add_each_point(reservoir, part);
    else if (!add_large_part(reservoir, part, error))
        return false;
    reservoir->seen += part->point_count;
    reservoir->cloud =
        (Cloud){.layout = part->layout, .point_count = held, .records = reservoir->records.data};
    return true;
}

void reservoir_free(Reservoir *reservoir)
{
    bytes_free(&reservoir->records);
    bytes_free(&reservoir->drawn);
}
