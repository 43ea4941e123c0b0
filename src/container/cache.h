/*
 * Reads chunks, on many threads at once, and keeps the latest in memory. Whichever thread needs a
 * chunk first decompresses it. One that would wait for that decompresses a later chunk meanwhile.
 */
#pragma once

#include "container/container.h"

typedef struct CacheSlot CacheSlot;

/* Bytes that stay in memory until reading_end. Empty when zeroed. A thread holds one at a time. */
typedef struct {
    ByteView bytes;
    ChunkCache *cache;
    CacheSlot *slot;
    Bytes own;
} Reading;

bool cache_open(Container *container, Error *error);
/* Frees the chunks that no thread is reading. */
void cache_trim(Container *container);
void cache_close(Container *container);

/* Call reading_end after these two whatever the result. */
bool reading_of_chunk(Reading *reading, Container *container, uint32_t chunk, Error *error);
bool reading_of_message(Reading *reading, const Stream *stream, size_t index, Error *error);
void reading_end(Reading *reading);

/* Fails with the words for a message that cannot be parsed. */
bool fail_message(const Stream *stream, size_t index, Error *error);
