/* LZ4 frames, Zstandard and bzip2, behind one function. */
#pragma once

#include "container/container.h"

/* Finds the Codec that bags and MCAP files call by this name. */
bool codec_named(ByteView name, uint8_t *codec);

/*
 * Replaces `plain` with the content of `chunk`, whose stored bytes are `packed`; of a cut chunk,
 * with as much as there is. An ERROR_INPUT gives only the cause, in a few words.
 */
bool decompress(const Chunk *chunk, ByteView packed, Bytes *plain, Error *error);

/* ROS 2 may compress each message by itself, and the file need not say so. */
static inline bool is_zstd_frame(ByteView bytes)
{
    return view_starts_with(bytes, "\x28\xB5\x2F\xFD");
}
