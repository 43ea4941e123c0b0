#include "container/channels.h"

#include <stdlib.h>

#include "container/ros.h"

/* NULL on failure. */
static Channel *channel_at(Channels *channels, uint32_t id, Error *error)
{
    while (channels->id_count <= id) {
        Channel **by_id = array_grow(channels->by_id, channels->id_count, sizeof(Channel *), error);
        if (!by_id)
            return NULL;
        channels->by_id = by_id;
        by_id[channels->id_count++] = NULL;
    }
    Channel **channel = &channels->by_id[id];
    if (!*channel && (*channel = malloc(sizeof **channel)))
        **channel = (Channel){.waiting = {channels->container, .content = HOLDS_TEXT}};
    if (!*channel)
        (void)fail_memory(error);
    return *channel;
}

static const char *keep(Channels *channels, ByteView text, Error *error)
{
    return pool_format(&channels->strings, error, "%s", view_text(text).text);
}

bool channels_define(Channels *channels, uint32_t id, uint32_t type_id, ByteView topic,
                     ByteView coding, Error *error)
{
    Channel *channel = channel_at(channels, id, error);
    if (!channel || channel->topic)
        return channel != NULL;
    channel->type_id = type_id;
    return (channel->coding = keep(channels, coding, error)) &&
           (channel->topic = keep(channels, topic, error));
}

bool channels_define_type(Channels *channels, uint32_t id, ByteView name, Error *error)
{
    Channel *numbered = channel_at(channels, id, error);
    return numbered && (numbered->type || (numbered->type = keep(channels, name, error)));
}

static bool find_stream(Channels *channels, Channel *channel, Error *error)
{
    const Channel *numbered =
        channel->type_id < channels->id_count ? channels->by_id[channel->type_id] : NULL;
    if (channel->stream || !channel->topic || !numbered || !numbered->type)
        return true;
    channel->stream =
        ros_add_stream(channels->container, channel->topic, numbered->type, channel->coding, error);
    Stream *waiting = &channel->waiting;
    channels->container->message_count -= waiting->count;
    for (size_t i = 0; channel->stream && i < waiting->count; i++) {
        const Message *message = &waiting->messages[i];
        if (!stream_add(channel->stream, message->time, message->chunk, message->offset, error))
            return false;
    }
    waiting->count = 0;
    if (channel->stream)
        channel->stream->stated_count += waiting->stated_count;
    return channel->stream != NULL;
}

Stream *channels_stream(Channels *channels, uint32_t id, Error *error)
{
    Channel *channel = channel_at(channels, id, error);
    if (!channel || !find_stream(channels, channel, error))
        return NULL;
    return channel->stream ? channel->stream : &channel->waiting;
}

bool channels_has(const Channels *channels, uint32_t id)
{
    return id < channels->id_count && channels->by_id[id] && channels->by_id[id]->topic;
}

bool channels_settle(Channels *channels, const Channel **undefined, Error *error)
{
    *undefined = NULL;
    for (size_t id = 0; id < channels->id_count; id++) {
        Channel *channel = channels->by_id[id];
        if (channel && !find_stream(channels, channel, error))
            return false;
        if (channel && channel->waiting.count)
            *undefined = channel;
    }
    return true;
}

void channels_free(Channels *channels)
{
    for (size_t id = 0; id < channels->id_count; id++) {
        if (channels->by_id[id])
            free(channels->by_id[id]->waiting.messages);
        free(channels->by_id[id]);
    }
    free(channels->by_id);
    pool_free(&channels->strings);
}
