#include "device/program_cache.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"

/* A chosen, generous bound: it only stops a huge stray file from being read into memory. */
#define BINARY_SIZE_MAX (64 * MEBIBYTE)

/* Follows the binary. Drivers do not check what they load, and crash on a truncated one. */
typedef struct {
    uint64_t key, size, checksum;
} CacheFooter;

static CacheFooter footer_of(uint64_t key, const uint8_t *binary, size_t size)
{
    return (CacheFooter){key, size, libdeflate_crc32(0, binary, size)};
}

bool program_cache_folder(Path *folder)
{
    Error ignored;
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool named = cache && *cache == '/' /* XDG requires relative paths to be ignored */
                     ? path_join(folder, cache, "rgbd2ply", &ignored)
                     : home && *home && path_join(folder, home, ".cache/rgbd2ply", &ignored);
    return named && path_make_folders(folder->text, 0700, &ignored);
}

static bool entry_path(uint64_t key, Path *path)
{
    Error ignored;
    Path folder;
    return program_cache_folder(&folder) &&
           path_format(path, &ignored, "%s/%016" PRIx64 ".bin", folder.text, key);
}

bool program_cache_load(uint64_t key, Bytes *binary)
{
    Error ignored;
    Path path;
    if (!entry_path(key, &path) || !path_is_file(path.text) ||
        !file_read(path.text, BINARY_SIZE_MAX, binary, &ignored) ||
        binary->size <= sizeof(CacheFooter))
        return false;
    binary->size -= sizeof(CacheFooter);
    CacheFooter expected = footer_of(key, binary->data, binary->size);
    return memcmp(binary->data + binary->size, &expected, sizeof expected) == 0;
}

void program_cache_save(uint64_t key, const uint8_t *binary, size_t size, TempFiles *temp_files)
{
    Error ignored;
    Path path;
    if (!entry_path(key, &path))
        return;
    unlink(path.text); /* any existing entry failed to load */
    Output output;
    CacheFooter footer = footer_of(key, binary, size);
    if (output_open(&output, path.text, temp_files, &ignored) &&
        output_write(&output, binary, size, &ignored) &&
        output_write(&output, &footer, sizeof footer, &ignored))
        output_commit(&output, &ignored);
    output_close(&output);
}
