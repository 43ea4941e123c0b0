#include "container/container.h"

#include <inttypes.h>
#include <stdlib.h>

bool names_agree(const char *first, const char *second)
{
    return strcmp(first + (*first == '/'), second + (*second == '/')) == 0;
}

Stream *container_find(const Container *container, const char *name)
{
    FOR_EACH_STREAM (stream, container)
        if (stream->count && names_agree(stream->name, name))
            return stream;
    return NULL;
}

size_t stream_count_before(const Stream *stream, int64_t time)
{
    size_t before = 0;
    for (size_t span = stream->count; span > 0; span /= 2)
        while (before + span <= stream->count && stream->messages[before + span - 1].time < time)
            before += span;
    return before;
}

static bool fail_too_many(const Container *container, int limit, const char *things, Error *error)
{
    return fail(error, "%s: too large: the limit is %d %s; split or filter the recording",
                container->path, limit, things);
}

static bool check_room_for_stream(const Container *container, Error *error)
{
    return container->stream_count < STREAMS_MAX ||
           fail_too_many(container, STREAMS_MAX, "streams", error);
}

Stream *container_add_stream(Container *container, const char *name, const char *type,
                             StreamContent content, Error *error)
{
    FOR_EACH_STREAM (stream, container)
        if (strcmp(stream->name, name) == 0 && strcmp(stream->type, type) == 0 &&
            stream->content == content)
            return stream;
    if (!check_room_for_stream(container, error))
        return NULL;
    Stream **streams =
        array_grow(container->streams, container->stream_count, sizeof(Stream *), error);
    if (!streams)
        return NULL;
    container->streams = streams;
    Stream *stream = malloc(sizeof *stream);
    if (!stream) {
        (void)fail_memory(error);
        return NULL;
    }
    streams[container->stream_count++] = stream;
    *stream = (Stream){container, pool_format(&container->strings, error, "%s", name),
                       pool_format(&container->strings, error, "%s", type), content};
    return stream->name && stream->type ? stream : NULL;
}

/* A size past the limit stays past it, and is refused only if the chunk is read. */
static uint32_t clamped_size(uint64_t size)
{
    return (uint32_t)(size > CHUNK_SIZE_MAX ? CHUNK_SIZE_MAX + 1 : size);
}

bool container_add_chunk(Container *container, Chunk chunk, uint64_t size, uint64_t plain_size,
                         Error *error)
{
    if (container->chunk_count == MESSAGES_MAX)
        return fail_too_many(container, MESSAGES_MAX, "chunks", error);
    Chunk *chunks = array_grow(container->chunks, container->chunk_count, sizeof *chunks, error);
    if (!chunks)
        return false;
    chunk.size = clamped_size(size);
    chunk.plain_size = clamped_size(plain_size);
    chunk.part = (uint16_t)(container->part_count - 1);
    const Span *span = container->span_count > container->first_span
                           ? &container->spans[container->span_count - 1]
                           : NULL;
    if (span && !chunk.crc && chunk.offset - span->offset < span->size)
        chunk.span = (uint32_t)container->span_count;
    container->chunks = chunks;
    chunks[container->chunk_count++] = chunk;
    return true;
}

bool container_add_span(Container *container, uint64_t offset, uint64_t size, uint32_t crc,
                        Error *error)
{
    if (container->span_count == MESSAGES_MAX)
        return fail_too_many(container, MESSAGES_MAX, "chunks", error);
    Span *spans = array_grow(container->spans, container->span_count, sizeof *spans, error);
    if (!spans)
        return false;
    container->spans = spans;
    spans[container->span_count++] = (Span){offset, size, crc};
    return true;
}

bool stream_add(Stream *stream, int64_t time, uint32_t chunk, uint32_t offset, Error *error)
{
    Container *container = stream->container;
    if (stream->content == HOLDS_OTHER) {
        stream->count++;
        return true;
    }
    if (container->message_count++ == MESSAGES_MAX)
        return fail_too_many(container, MESSAGES_MAX, "images, calibrations and transforms", error);
    if (stream_holds_images(stream) && stream->count == IMAGES_MAX)
        return fail_too_many(container, IMAGES_MAX, "images in a stream", error);
    Message *messages = array_grow(stream->messages, stream->count, sizeof *messages, error);
    if (!messages)
        return false;
    stream->messages = messages;
    messages[stream->count++] = (Message){time, STAMP_UNREAD, chunk, offset};
    return true;
}

bool stream_add_alone(Stream *stream, int64_t time, uint64_t offset, uint64_t size, Error *error)
{
    Container *container = stream->container;
    return (stream->content == HOLDS_OTHER ||
            container_add_chunk(container, (Chunk){offset}, size, 0, error)) &&
           stream_add(stream, time, (uint32_t)container->chunk_count - 1, 0, error);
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
void stream_sort(Stream *stream)
{
    const Container *container = stream->container;
    if (!stream->messages)
        return;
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
