#include "container/open.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "container/cache.h"
#include "container/decompress.h"
#include "container/format.h"
#include "container/parts.h"
#include "image/decode.h"

/* ROW(bag) stands for `bag_format` in bag.c. Its name is also the format's usual suffix. */
#define FORMATS(ROW) ROW(bag) ROW(mcap) ROW(db3) ROW(mkv) ROW(sens)

#define DECLARE(name) extern const ContainerFormat name##_format;
#define ADDRESS(name) &name##_format,
#define SUFFIX(name) "|" #name
FORMATS(DECLARE)
static const ContainerFormat *const formats[] = {FORMATS(ADDRESS)};
static const char *const suffixes = &FORMATS(SUFFIX)[1];

enum { PROBE_SIZE = 64, PARTS_MAX = 10000 };

static const ContainerFormat *format_of(ByteView start)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->probe(start))
            return formats[i];
    return NULL;
}

bool container_is_file(const char *path)
{
    char bytes[PROBE_SIZE + 1];
    ByteView start = {(const uint8_t *)bytes, file_peek(path, bytes, sizeof bytes)};
    return format_of(start) || (path_is_file(path) && !image_is_recognised(start) &&
                                (words_match_suffix(path, suffixes) || is_zstd_frame(start)));
}

bool container_is_in_folder(const char *path)
{
    return parts_are_in(path, suffixes);
}

static bool add_part(Container *container, Window *file, Error *error)
{
    ByteView start;
    if (!window_show(file, 0, PROBE_SIZE, &start, error))
        return false;
    const ContainerFormat *format = format_of(start), *first = container->format;
    if (is_zstd_frame(start))
        return fail(error, "%s: the whole file is compressed with zstd; run unzstd on it first",
                    file->path);
    if (!format)
        return fail(error, "%s: %s; copy or record it again", file->path,
                    start.size
                        ? "it does not start as a bag, MCAP, db3, Matroska or .sens file does"
                        : "the file is empty");
    if (first && (first != format || !format->may_be_split))
        return fail(error, "%s: it cannot be a part of the same recording as %s; name one",
                    file->path, container->parts->path);
    Part *parts = array_grow(container->parts, container->part_count, sizeof *parts, error);
    if (!parts)
        return false;
    container->format = format;
    container->parts = parts;
    parts[container->part_count++] = (Part){file->path};
    return format->index(container, file, error);
}

static bool open_part(Container *container, const char *path, Error *error)
{
    Window file;
    if (!window_open(&file, path, error))
        return false;
    bool ok = add_part(container, &file, error);
    window_close(&file);
    return ok;
}

/* One bad part costs only its own frames. */
static bool open_folder(Container *container, Error *error)
{
    Entries parts = {0};
    bool ok = parts_find(&parts, container->path, suffixes, &container->strings, error) &&
              (parts.count <= PARTS_MAX ||
               fail(error, "%s: too large: the limit is %d files; convert them one by one",
                    container->path, PARTS_MAX));
    FOR_EACH_ENTRY (part, &parts) {
        size_t messages = container->message_count;
        ok = ok && (open_part(container, part->path, error) ||
                    (error->kind == ERROR_INPUT && container->message_count == messages &&
                     container_keep_damage(container, error->message, error)));
    }
    entries_free(&parts);
    return ok &&
           (container->stream_count || !container->damage ||
            fail(error, "%s", container->damage)) &&
           (container->format ||
            fail(error, "%s: it holds no recording; name one", container->path));
}

static int compare_messages(const void *first, const void *second)
{
    const Message *a = first, *b = second;
    if (a->time != b->time)
        return a->time > b->time ? 1 : -1;
    if (a->chunk != b->chunk)
        return a->chunk > b->chunk ? 1 : -1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Near damage, a message may be known both from its chunk and from the remains of an index. */
static void sort_messages(Container *container, Stream *stream)
{
    qsort(stream->messages, stream->count, sizeof(Message), compare_messages);
    size_t kept = 0;
    for (size_t i = 0; i < stream->count; i++) {
        const Message *message = &stream->messages[i];
        const Message *last = kept ? &stream->messages[kept - 1] : NULL;
        Chunk *chunk = &container->chunks[message->chunk];
        chunk->has_images |= stream_holds_images(stream);
        if (!last || last->time != message->time || last->offset != message->offset ||
            (last->chunk != message->chunk && !chunk->is_lost))
            stream->messages[kept++] = *message;
    }
    stream->count = kept;
}

static int compare_streams(const void *first, const void *second)
{
    const Stream *a = *(Stream *const *)first, *b = *(Stream *const *)second;
    int by_name = strverscmp(a->name, b->name);
    return by_name ? by_name : strcmp(a->type, b->type);
}

bool container_open(Container *container, const char *path, int threads, Error *error)
{
    *container = (Container){.threads = threads};
    container->path = pool_format(&container->strings, error, "%s", path);
    if (!container->path || !cache_open(container, error) ||
        !(path_is_folder(path) ? open_folder(container, error)
                               : open_part(container, container->path, error)))
        return false;
    FOR_EACH_STREAM (stream, container)
        if (stream->messages)
            sort_messages(container, stream);
    if (container->stream_count)
        qsort(container->streams, container->stream_count, sizeof(Stream *), compare_streams);
    return true;
}

const char *container_format_name(const Container *container)
{
    return container->format->name;
}

void container_close(Container *container)
{
    cache_close(container);
    for (size_t i = 0; i < container->part_count; i++)
        if (container->format->close)
            container->format->close(&container->parts[i]);
    FOR_EACH_STREAM (stream, container) {
        free(stream->messages);
        free(stream);
    }
    free(container->streams);
    free(container->chunks);
    free(container->parts);
    trajectory_free(&container->poses);
    pool_free(&container->strings);
}
