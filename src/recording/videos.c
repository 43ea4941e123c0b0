#include "recording/videos.h"

#include <libdeflate.h>
#include <stdlib.h>

#include "base/path.h"
#include "text/number.h"

Video *videos_open(Videos *videos, const char *path, Error *error)
{
    uint64_t version = 0;
    (void)path_hash_version(path, &version); /* if it is gone, opening it says so */
    OpenVideo *open = videos->newest;
    while (open && (open->version != version || strcmp(open->path, path) != 0))
        open = open->next;
    if (!open) {
        open = calloc(1, sizeof *open + strlen(path) + 1);
        if (!open) {
            (void)fail_memory(error);
            return NULL;
        }
        memcpy(open->path, path, strlen(path));
        open->version = version;
        open->next = videos->newest;
        videos->newest = open;
        open->is_usable = video_open(&open->video, open->path, &open->error);
    }
    if (!open->is_usable)
        *error = open->error;
    return open->is_usable ? &open->video : NULL;
}

void videos_free(Videos *videos)
{
    for (OpenVideo *open; (open = videos->newest); free(open)) {
        videos->newest = open->next;
        video_close(&open->video);
    }
}

/* A frame depends on others, so any change to the video counts as a change to each frame. */
static bool read_frame_checksum(const EncodedImage *encoded, uint32_t *checksum)
{
    uint32_t number = htole32((uint32_t)encoded->index);
    *checksum = libdeflate_crc32(encoded->video->index.checksum, &number, sizeof number);
    return true;
}

EncodedImage image_in_video(Video *video, size_t number, const char *name)
{
    return (EncodedImage){.name = name,
                          .path = video->path,
                          .read_checksum = read_frame_checksum,
                          .video = video,
                          .index = number};
}

bool videos_resolve(Videos *videos, EncodedImage *image, Error *error)
{
    const char *mark = image->name ? strrchr(image->name, '#') : NULL;
    Path path;
    long number;
    if (!mark || path_exists(image->name) ||
        !path_format(&path, error, "%.*s", (int)(mark - image->name), image->name) ||
        !video_is_file(path.text))
        return true;
    Video *video = videos_open(videos, path.text, error);
    if (!video)
        return false;
    if (!number_parse_integer(mark + 1, 0, (long)video->index.count - 1, &number))
        return fail(error, "%s: no such frame in it; after the #, give a number from 0 to %zu",
                    image->name, video->index.count - 1);
    *image = image_in_video(video, (size_t)number, image->name);
    return true;
}

/* A list may visit many videos, and each would otherwise keep a process until the end. */
void videos_expect(Videos *videos, const EncodedImage *image)
{
    Video **recent = videos->recent, *video = image->video;
    if (!video)
        return;
    video_expect(video, image->index);
    if (video == recent[0])
        return;
    if (recent[1] && recent[1] != video)
        video_rest(recent[1]);
    recent[1] = recent[0];
    recent[0] = video;
}
