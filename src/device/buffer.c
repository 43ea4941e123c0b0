/* A CPU device works in the host's memory; a GPU gets copies by way of pinned memory. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "device/queue_state.h"

void buffer_unmap(DeviceQueue *queue, Buffer *buffer)
{
    if (buffer->mapped)
        queue_check(
            queue,
            clEnqueueUnmapMemObject(queue->handle, buffer->memory, buffer->mapped, 0, NULL, NULL),
            "unmap a buffer");
    buffer->mapped = NULL;
}

void buffer_release(DeviceQueue *queue, Buffer *buffer)
{
    buffer_unmap(queue, buffer);
    if (buffer->memory)
        clReleaseMemObject(buffer->memory);
    *buffer = (Buffer){.pinned = buffer->pinned,
                       .pinned_data = buffer->pinned_data,
                       .pinned_size = buffer->pinned_size};
}

void buffer_unpin(DeviceQueue *queue, Buffer *buffer)
{
    if (buffer->pinned_data)
        queue_check(queue,
                    clEnqueueUnmapMemObject(queue->handle, buffer->pinned, buffer->pinned_data, 0,
                                            NULL, NULL),
                    "unmap a buffer");
    if (buffer->pinned)
        clReleaseMemObject(buffer->pinned);
    buffer->pinned = NULL;
    buffer->pinned_data = NULL;
    buffer->pinned_size = 0;
}

static cl_mem create(DeviceQueue *queue, cl_mem_flags flags, size_t size, const void *host)
{
    if (size > queue->context->buffer_size_max) {
        char cause[160];
        snprintf(cause, sizeof cause,
                 "has a limit of %zu MiB a buffer, and this needs %zu; crop or shrink the image",
                 queue->context->buffer_size_max / MEBIBYTE, (size + MEBIBYTE - 1) / MEBIBYTE);
        queue_refuse(queue, cause);
    }
    if (queue->failed)
        return NULL;
    cl_int status;
    cl_mem memory = clCreateBuffer(queue->context->handle, flags, size, (void *)host, &status);
    queue_check(queue, status, "allocate a buffer");
    return memory;
}

static void *map(DeviceQueue *queue, cl_mem memory, cl_map_flags flags, size_t size)
{
    if (queue->failed)
        return NULL;
    cl_int status;
    void *data =
        clEnqueueMapBuffer(queue->handle, memory, CL_TRUE, flags, 0, size, 0, NULL, NULL, &status);
    return queue_check(queue, status, "map a buffer") ? data : NULL;
}

static void *pin(DeviceQueue *queue, Buffer *buffer)
{
    if (buffer->pinned_size < buffer->size) {
        buffer_unpin(queue, buffer);
        buffer->pinned = create(queue, CL_MEM_ALLOC_HOST_PTR, buffer->size, NULL);
        buffer->pinned_data = map(queue, buffer->pinned, CL_MAP_READ | CL_MAP_WRITE, buffer->size);
        buffer->pinned_size = buffer->pinned_data ? buffer->size : 0;
    }
    return queue->failed ? NULL : buffer->pinned_data;
}

cl_mem queue_buffer(DeviceQueue *queue, BufferId id, size_t size)
{
    Buffer *buffer = &queue->buffers[id];
    buffer_unmap(queue, buffer);
    if (buffer->size < size) {
        buffer_release(queue, buffer);
        buffer->memory = create(queue, CL_MEM_READ_WRITE, size, NULL);
        buffer->size = buffer->memory ? size : 0;
    }
    return buffer->memory;
}

cl_mem queue_upload(DeviceQueue *queue, BufferId id, const void *data, size_t size)
{
    Buffer *buffer = &queue->buffers[id];
    if (queue->context->shares_host_memory) {
        buffer_release(queue, buffer);
        buffer->memory = create(queue, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, size, data);
        buffer->wraps_host = true;
        return buffer->memory;
    }
    cl_mem memory = queue_buffer(queue, id, size);
    void *pinned = pin(queue, buffer);
    if (pinned) {
        memcpy(pinned, data, size);
        queue_check(queue,
                    clEnqueueWriteBuffer(queue->handle, memory, CL_FALSE, 0, size, pinned, 0, NULL,
                                         queue_event(queue, "upload")),
                    "upload an image");
    }
    return memory;
}

const void *queue_download(DeviceQueue *queue, BufferId id, size_t size)
{
    Buffer *buffer = &queue->buffers[id];
    if (queue->context->shares_host_memory) {
        buffer_unmap(queue, buffer);
        return buffer->mapped = map(queue, buffer->memory, CL_MAP_READ, size);
    }
    void *pinned = pin(queue, buffer);
    if (pinned)
        queue_check(queue,
                    clEnqueueReadBuffer(queue->handle, buffer->memory, CL_TRUE, 0, size, pinned, 0,
                                        NULL, queue_event(queue, "download")),
                    "download a result");
    return queue->failed ? NULL : pinned;
}

cl_mem queue_fill(DeviceQueue *queue, BufferId id, size_t count, cl_uint value)
{
    static const ProgramSpec program = {.files = "device/fill"};
    cl_mem memory = queue_buffer(queue, id, count * sizeof value);
    cl_uint words = (cl_uint)count;
    const size_t row = 4096; /* the grid is no wider for another count; see context_enter */
    queue_launch(queue, &program, "fillWords", (Grid){row, count / row + 1, PER_PIXEL},
                 ARGS(ARG(memory), ARG(words), ARG(value)));
    return memory;
}

cl_mem queue_image(DeviceQueue *queue, BufferId id, cl_channel_type type, const size_t sides[3],
                   cl_mem pixels)
{
    Buffer *buffer = &queue->buffers[id];
    if (!queue->failed && memcmp(buffer->sides, sides, sizeof buffer->sides) != 0) {
        cl_int status;
        cl_image_format format = {CL_RGBA, type};
        cl_image_desc shape = {.image_type =
                                   sides[2] > 1 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                               .image_width = sides[0],
                               .image_height = sides[1],
                               .image_depth = sides[2]};
        buffer_release(queue, buffer);
        buffer->memory =
            clCreateImage(queue->context->handle, CL_MEM_READ_ONLY, &format, &shape, NULL, &status);
        if (queue_check(queue, status, "allocate an image"))
            memcpy(buffer->sides, sides, sizeof buffer->sides);
    }
    if (!queue->failed && pixels)
        queue_check(queue,
                    clEnqueueCopyBufferToImage(queue->handle, pixels, buffer->memory, 0,
                                               (size_t[3]){0}, sides, 0, NULL,
                                               queue_event(queue, "copy to image")),
                    "fill an image");
    return buffer->memory;
}

bool queue_holds(DeviceQueue *queue, BufferId id, const void *inputs, size_t size)
{
    Buffer *buffer = &queue->buffers[id];
    assert(size <= sizeof buffer->inputs);
    bool same = buffer->has_inputs && memcmp(buffer->inputs, inputs, size) == 0;
    memcpy(buffer->inputs, inputs, size);
    buffer->has_inputs = true;
    return same;
}
