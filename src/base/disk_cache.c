#include "base/disk_cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

/* A chosen, generous bound: it only stops a huge stray file from being read into memory. */
#define CONTENT_SIZE_MAX (64 * MEBIBYTE)

/* Follows the content, so a file that is damaged or still being written is never taken. */
typedef struct {
    CacheKey key;
    uint64_t size, checksum;
} CacheFooter;

static CacheFooter footer_of(CacheKey key, ByteView content)
{
    return (CacheFooter){key, content.size, libdeflate_crc32(0, content.data, content.size)};
}

static bool name_folder(Path *folder)
{
    Error ignored;
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    return cache && *cache == '/' /* XDG requires relative paths to be ignored */
               ? path_join(folder, cache, "rgbd2ply", &ignored)
               : home && *home && path_join(folder, home, ".cache/rgbd2ply", &ignored);
}

bool disk_cache_folder(Path *folder)
{
    return name_folder(folder) && path_make_folders(folder->text, 0700, &(Error){0});
}

static bool name_file(CacheKey key, Path *path)
{
    Error ignored;
    Path folder;
    return name_folder(&folder) &&
           path_format(path, &ignored, "%s/%016" PRIx64 ".bin", folder.text, key.slot);
}

bool disk_cache_load(CacheKey key, Bytes *content)
{
    Error ignored;
    Path path;
    if (!name_file(key, &path) || !path_is_file(path.text) ||
        !file_read(path.text, CONTENT_SIZE_MAX, content, &ignored) ||
        content->size < sizeof(CacheFooter))
        return false;
    content->size -= sizeof(CacheFooter);
    CacheFooter expected = footer_of(key, bytes_view(content));
    return memcmp(content->data + content->size, &expected, sizeof expected) == 0;
}

void disk_cache_save(CacheKey key, ByteView content)
{
    Path folder, path;
    if (!disk_cache_folder(&folder) || !name_file(key, &path))
        return;
    unlink(path.text);
    int file = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return;
    CacheFooter footer = footer_of(key, content);
    if (!file_write_all(file, content.data, content.size) ||
        !file_write_all(file, &footer, sizeof footer))
        unlink(path.text);
    close(file);
}
