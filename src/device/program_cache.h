/* Compiled programs on disk. The cache is disposable: nothing here can fail a run. */
#pragma once

#include "base/memory.h"
#include "base/temp_files.h"

/* $XDG_CACHE_HOME/rgbd2ply, or ~/.cache/rgbd2ply, made if need be. False if there is none. */
bool program_cache_folder(Path *folder);

/* False unless a whole, undamaged binary is stored under the key. */
bool program_cache_load(uint64_t key, Bytes *binary);
void program_cache_save(uint64_t key, const uint8_t *binary, size_t size, TempFiles *temp_files);
