/*
 * Device memory. A buffer belongs to the stage or scene that declares it, is allocated on first use
 * and is kept for the next. Failures stay in the queue. Most functions return the buffer given.
 */
#pragma once

#include "device/queue.h"

/* Empty when zeroed. Any queue may use it. Its owner frees it before the context closes. */
typedef struct {
    cl_mem memory;
    size_t size;
    size_t sides[3];      /* if it is an image */
    uint64_t content_key; /* see buffer_holds; 0: none */
    bool wraps_host;      /* `memory` is the uploaded data itself */
    void *mapped;
    cl_command_queue mapper; /* retained, so that the buffer can outlive its DeviceQueue */
    struct {
        cl_mem memory;
        void *data;
        size_t size;
    } pinned;            /* host memory that a GPU copies to and from at full speed */
    RemoteBuffer remote; /* instead of `memory`, if the context is borrowed */
} DeviceBuffer;

/* A kernel argument. For NULL the kernel gets a null pointer. */
static inline KernelArg BUFFER(const DeviceBuffer *buffer)
{
    static cl_mem none; /* stays NULL */
    return (KernelArg){sizeof(cl_mem), buffer ? &buffer->memory : &none,
                       buffer ? &buffer->remote : NULL};
}

/* At least `size` bytes. Growing loses the contents. Call it before a kernel writes the buffer. */
DeviceBuffer *buffer_reserve(DeviceQueue *queue, DeviceBuffer *buffer, size_t size);
/* The same, but growing keeps the first `kept` bytes, a multiple of 16. */
void buffer_grow(DeviceQueue *queue, DeviceBuffer *buffer, size_t size, size_t kept);
/* `count` words, each set to `value`. */
DeviceBuffer *buffer_fill(DeviceQueue *queue, DeviceBuffer *buffer, size_t count, cl_uint value);
/* An RGBA image, 3-D if sides[2] is above 1, with a copy of `pixels`. */
DeviceBuffer *buffer_image(DeviceQueue *queue, DeviceBuffer *buffer, cl_channel_type type,
                           const size_t sides[3], const DeviceBuffer *pixels);

/*
 * Gives kernels `data` to read. A CPU device reads it in place, so it must not change or move
 * before queue_finish and then buffer_end_upload. Upload each buffer once between two finishes.
 */
DeviceBuffer *buffer_upload(DeviceQueue *queue, DeviceBuffer *buffer, const void *data,
                            size_t size);
void buffer_end_upload(DeviceBuffer *buffer);
/*
 * Once an upload has finished: lends `bytes` the memory from which a GPU uploads, so that the next
 * upload, from `bytes`, needs no copy. It lasts until the buffer grows or is freed.
 */
void buffer_lend_staging(const DeviceBuffer *buffer, Bytes *bytes);
/* Waits for the first `size` bytes, which last until the buffer is next used. NULL on failure. */
const void *buffer_download(DeviceQueue *queue, DeviceBuffer *buffer, size_t size);
/* Lets kernels write it again, as buffer_reserve does too. */
void buffer_end_download(DeviceQueue *queue, DeviceBuffer *buffer);

/*
 * For what is made once and used by many frames. The key is a hash of all that decides the
 * contents, never an address. Set it after the commands that fill the buffer.
 */
bool buffer_holds(const DeviceBuffer *buffer, uint64_t key);
void buffer_set_key(const DeviceQueue *queue, DeviceBuffer *buffer, uint64_t key);

/* Frees each buffer of a list that ends with NULL. The macro makes that list. */
void buffers_free(DeviceBuffer *const *buffers);
#define FREE_BUFFERS(...) buffers_free((DeviceBuffer *const[]){__VA_ARGS__, NULL})
