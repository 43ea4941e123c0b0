/* What a container format provides. The table of formats is in open.c. */
#pragma once

#include "container/container.h"
#include "container/window.h"

struct ContainerFormat {
    const char *name;
    bool may_be_split;
    /* True if a file that starts with these bytes, of which there are up to 64, has this format. */
    bool (*probe)(ByteView start);
    /* Adds the streams, chunks and messages of the container's newest part, which `file` shows. */
    bool (*index)(Container *container, Window *file, Error *error);

    /* The rest may be NULL. The first two run on many threads at once. */

    /* Finds the message in the record that starts `bytes`. False if that is not this message's. */
    bool (*unwrap)(ByteView bytes, const Message *message, ByteView *content);
    /*
     * Reads a chunk that is not a range of the file. `*handle` is NULL, or what an earlier call for
     * this file left there. No other thread has it, and `close` frees it.
     */
    bool (*read)(const char *path, void **handle, const Chunk *chunk, Bytes *bytes, Error *error);
    void (*close)(void *handle);
};
