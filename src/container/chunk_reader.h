/* Reads one chunk from its file, decompresses it and checks it. */
#pragma once

#include "container/container.h"

/* Empty when zeroed. One thread at a time uses it; a new one for each chunk would be slow. */
typedef struct {
    Bytes packed;
    void *handle; /* the format's, for this part */
    uint16_t part;
} ChunkReader;

/* Replaces `bytes` with the chunk's content. */
bool chunk_read(ChunkReader *reader, const Container *container, const Chunk *chunk, Bytes *bytes,
                Error *error);
void chunk_reader_free(ChunkReader *reader, const Container *container);
