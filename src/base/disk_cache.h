/* Compiled programs and large folders' overviews. It is disposable: nothing here can fail a run. */
#pragma once

#include "base/memory.h"
#include "base/path.h"

typedef struct {
    uint64_t slot;    /* names the file */
    uint64_t version; /* a new one replaces the slot's old content */
} CacheKey;

/* $XDG_CACHE_HOME/rgbd2ply, or ~/.cache/rgbd2ply, made if need be. False if there is none. */
bool disk_cache_folder(Path *folder);
/* False unless whole, undamaged content is stored under the key. */
bool disk_cache_load(CacheKey key, Bytes *content);
void disk_cache_save(CacheKey key, ByteView content);
