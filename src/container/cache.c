#include "container/cache.h"

#include <stdlib.h>

#include "base/thread.h"
#include "container/chunk_reader.h"
#include "container/decompress.h"
#include "container/format.h"

/*
 * The cache has room for a chunk or a usual frame on each thread, and for a few more around them,
 * up to a chosen size. Chunks in use may exceed that.
 */
#define FRAME_SIZE (3 * MEBIBYTE / 2)
#define CACHE_SIZE_MAX (96 * MEBIBYTE)
enum { CHUNKS_AROUND = 6 };
/* However large they are: a frame's own, the next, and one that holds the calibration. */
enum { CHUNKS_KEPT_MIN = 3 };
/* A frame touches up to this many chunks: its images, their neighbours, cameras and stamps. */
enum { SLOTS_PER_THREAD = 8, SPARE_THREADS = 2 };

typedef enum { SLOT_EMPTY, SLOT_LOADING, SLOT_READY, SLOT_FAILED } SlotState;

struct CacheSlot {
    SlotState state;
    uint32_t chunk;
    int readers;
    uint64_t last_use;
    size_t counted; /* its share of the cache's `size` */
    Bytes bytes;
    Error *error; /* of SLOT_FAILED, so that it is not tried again for each message */
};

struct ChunkCache {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t uses;
    size_t size, capacity, slot_count;
    ChunkReader *idle; /* the readers that no thread has */
    size_t idle_count;
    CacheSlot slots[];
};

#define FOR_EACH_SLOT(slot, cache)                                                                 \
    for (CacheSlot *slot /* NOLINT: a declaration */ = (cache)->slots;                             \
         (slot) < (cache)->slots + (cache)->slot_count; (slot)++)

/* The functions from here to reading_of_chunk are called with the lock held. */

static void recount(ChunkCache *cache, CacheSlot *slot, size_t size)
{
    cache->size += size - slot->counted;
    slot->counted = size;
}

static void empty(ChunkCache *cache, CacheSlot *slot)
{
    recount(cache, slot, 0);
    bytes_free(&slot->bytes);
    free(slot->error);
    *slot = (CacheSlot){0};
}

static CacheSlot *slot_holding(ChunkCache *cache, uint32_t chunk)
{
    FOR_EACH_SLOT (slot, cache)
        if (slot->state != SLOT_EMPTY && slot->chunk == chunk)
            return slot;
    return NULL;
}

/* Of the slots that no thread reads; NULL if there is none. */
static CacheSlot *oldest_slot(ChunkCache *cache, bool must_have_memory)
{
    CacheSlot *oldest = NULL;
    FOR_EACH_SLOT (slot, cache)
        if (slot->readers == 0 && (slot->counted || !must_have_memory) &&
            (!oldest || slot->last_use < oldest->last_use))
            oldest = slot;
    return oldest;
}

static size_t expected_size(const Chunk *chunk)
{
    return chunk->plain_size ? chunk->plain_size : chunk->size;
}

/* With `more` bytes in one more chunk, if that is not 0. */
static bool is_full(ChunkCache *cache, size_t more)
{
    int count = more > 0;
    FOR_EACH_SLOT (slot, cache)
        count += slot->counted > 0;
    return cache->size + more > cache->capacity && count > CHUNKS_KEPT_MIN;
}

/* An old chunk's memory is used again once the cache is full, which spares page faults. */
static CacheSlot *claim_slot(Container *container, uint32_t chunk)
{
    ChunkCache *cache = container->cache;
    size_t size = expected_size(&container->chunks[chunk]);
    size_t room =
        (size_t)(container->threads + CHUNKS_AROUND) * (size > FRAME_SIZE ? size : FRAME_SIZE);
    room = room < CACHE_SIZE_MAX ? room : CACHE_SIZE_MAX;
    cache->capacity = room > cache->capacity ? room : cache->capacity;
    CacheSlot *slot = oldest_slot(cache, is_full(cache, size));
    slot = slot ? slot : oldest_slot(cache, false);
    if (!slot)
        return NULL;
    free(slot->error);
    *slot = (CacheSlot){SLOT_LOADING, chunk, 1, ++cache->uses, slot->counted, slot->bytes};
    recount(cache, slot, size > slot->counted ? size : slot->counted);
    for (CacheSlot *old; is_full(cache, 0) && (old = oldest_slot(cache, true));)
        empty(cache, old);
    return slot;
}

static void load(Container *container, CacheSlot *slot)
{
    ChunkCache *cache = container->cache;
    Error error;
    ChunkReader reader = cache->idle_count ? cache->idle[--cache->idle_count] : (ChunkReader){0};
    pthread_mutex_unlock(&cache->lock);
    bool ok = chunk_read(&reader, container, &container->chunks[slot->chunk], &slot->bytes, &error);
    pthread_mutex_lock(&cache->lock);
    cache->idle[cache->idle_count++] = reader;
    slot->state = ok ? SLOT_READY : SLOT_FAILED;
    if (!ok && (slot->error = malloc(sizeof error)))
        *slot->error = error;
    recount(cache, slot, slot->bytes.capacity);
    pthread_cond_broadcast(&cache->changed);
}

/* Half of the cache is left to the chunks in use. False if there is nothing to load. */
static bool load_one_after(Container *container, uint32_t awaited)
{
    size_t ahead = 0, end = awaited + (size_t)container->threads;
    for (uint32_t next = awaited + 1; next < end && next < container->chunk_count; next++) {
        const Chunk *chunk = &container->chunks[next];
        ahead += expected_size(chunk);
        if (!chunk->codec || !chunk->has_images || ahead > CACHE_SIZE_MAX / 2 ||
            slot_holding(container->cache, next))
            continue;
        CacheSlot *slot = claim_slot(container, next);
        if (!slot)
            return false;
        load(container, slot);
        slot->readers--;
        pthread_cond_broadcast(&container->cache->changed);
        return true;
    }
    return false;
}

static CacheSlot *hold(Container *container, uint32_t chunk)
{
    ChunkCache *cache = container->cache;
    CacheSlot *slot;
    while (!(slot = slot_holding(cache, chunk))) {
        if ((slot = claim_slot(container, chunk))) {
            load(container, slot);
            return slot;
        }
        pthread_cond_wait(&cache->changed, &cache->lock);
    }
    slot->readers++;
    while (slot->state == SLOT_LOADING)
        if (!load_one_after(container, chunk))
            pthread_cond_wait(&cache->changed, &cache->lock);
    slot->last_use = ++cache->uses;
    return slot;
}

bool reading_of_chunk(Reading *reading, Container *container, uint32_t chunk, Error *error)
{
    ChunkCache *cache = container->cache;
    pthread_mutex_lock(&cache->lock);
    CacheSlot *slot = hold(container, chunk);
    pthread_mutex_unlock(&cache->lock);
    *reading = (Reading){bytes_view(&slot->bytes), cache, slot};
    if (slot->state == SLOT_READY)
        return true;
    if (!slot->error)
        return fail_memory(error);
    *error = *slot->error;
    return false;
}

bool fail_message(const Stream *stream, size_t index, Error *error)
{
    return fail(error, "%s: message %zu of %s is damaged; copy the recording again",
                stream->container->path, index, stream->name);
}

bool reading_of_message(Reading *reading, const Stream *stream, size_t index, Error *error)
{
    const ContainerFormat *format = stream->container->format;
    const Message *message = &stream->messages[index];
    if (!reading_of_chunk(reading, stream->container, message->chunk, error))
        return false;
    Cursor chunk = {reading->bytes};
    cursor_take(&chunk, message->offset);
    if (format->unwrap &&
        !format->unwrap(cursor_take(&chunk, cursor_left(&chunk)), message, &reading->bytes))
        return fail_message(stream, index, error);
    if (!stream->is_cdr || !is_zstd_frame(reading->bytes))
        return true;
    bool ok = decompress(&(Chunk){.codec = CODEC_ZSTD}, reading->bytes, &reading->own, error);
    reading->bytes = bytes_view(&reading->own);
    return ok || (error->kind == ERROR_INPUT && fail_message(stream, index, error));
}

void reading_end(Reading *reading)
{
    if (reading->slot) {
        pthread_mutex_lock(&reading->cache->lock);
        reading->slot->readers--;
        pthread_cond_broadcast(&reading->cache->changed);
        pthread_mutex_unlock(&reading->cache->lock);
    }
    bytes_free(&reading->own);
    *reading = (Reading){0};
}

bool cache_open(Container *container, Error *error)
{
    size_t count = (size_t)(container->threads + SPARE_THREADS) * SLOTS_PER_THREAD;
    ChunkCache *cache = container->cache = calloc(1, sizeof *cache + count * sizeof(CacheSlot));
    if (!cache)
        return fail_memory(error);
    cache->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    cache->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    cache->slot_count = count;
    cache->idle = calloc(count, sizeof(ChunkReader));
    return cache->idle || fail_memory(error);
}

void cache_trim(Container *container)
{
    ChunkCache *cache = container->cache;
    pthread_mutex_lock(&cache->lock);
    FOR_EACH_SLOT (slot, cache)
        if (slot->readers == 0)
            empty(cache, slot);
    while (cache->idle_count > 0)
        chunk_reader_free(&cache->idle[--cache->idle_count], container);
    pthread_mutex_unlock(&cache->lock);
}

void cache_close(Container *container)
{
    if (!container->cache)
        return;
    cache_trim(container);
    free(container->cache->idle);
    free(container->cache);
}
