/* A CPU device works in the host's memory; a GPU gets copies by way of pinned memory. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "device/queue_state.h"

void buffer_unmap(Lane *lane, Buffer *buffer)
{
    if (buffer->mapped)
        lane_check(
            lane,
            clEnqueueUnmapMemObject(lane->queue, buffer->memory, buffer->mapped, 0, NULL, NULL),
            "unmap a buffer");
    buffer->mapped = NULL;
}

void buffer_release(Lane *lane, Buffer *buffer)
{
    buffer_unmap(lane, buffer);
    if (buffer->memory)
        clReleaseMemObject(buffer->memory);
    *buffer = (Buffer){.pinned = buffer->pinned,
                       .pinned_data = buffer->pinned_data,
                       .pinned_size = buffer->pinned_size};
}

void buffer_unpin(Lane *lane, Buffer *buffer)
{
    if (buffer->pinned_data)
        lane_check(lane,
                   clEnqueueUnmapMemObject(lane->queue, buffer->pinned, buffer->pinned_data, 0,
                                           NULL, NULL),
                   "unmap a buffer");
    if (buffer->pinned)
        clReleaseMemObject(buffer->pinned);
    buffer->pinned = NULL;
    buffer->pinned_data = NULL;
    buffer->pinned_size = 0;
}

static cl_mem create(Lane *lane, cl_mem_flags flags, size_t size, const void *host)
{
    if (size > lane->engine->buffer_size_max) {
        char cause[160];
        snprintf(cause, sizeof cause,
                 "has a limit of %zu MiB a buffer, and this needs %zu; crop or shrink the image",
                 lane->engine->buffer_size_max / MEBIBYTE, (size + MEBIBYTE - 1) / MEBIBYTE);
        lane_refuse(lane, cause);
    }
    if (lane->failed)
        return NULL;
    cl_int status;
    cl_mem memory = clCreateBuffer(lane->engine->context, flags, size, (void *)host, &status);
    lane_check(lane, status, "allocate a buffer");
    return memory;
}

static void *map(Lane *lane, cl_mem memory, cl_map_flags flags, size_t size)
{
    if (lane->failed)
        return NULL;
    cl_int status;
    void *data =
        clEnqueueMapBuffer(lane->queue, memory, CL_TRUE, flags, 0, size, 0, NULL, NULL, &status);
    return lane_check(lane, status, "map a buffer") ? data : NULL;
}

static void *pin(Lane *lane, Buffer *buffer)
{
    if (buffer->pinned_size < buffer->size) {
        buffer_unpin(lane, buffer);
        buffer->pinned = create(lane, CL_MEM_ALLOC_HOST_PTR, buffer->size, NULL);
        buffer->pinned_data = map(lane, buffer->pinned, CL_MAP_READ | CL_MAP_WRITE, buffer->size);
        buffer->pinned_size = buffer->pinned_data ? buffer->size : 0;
    }
    return lane->failed ? NULL : buffer->pinned_data;
}

cl_mem lane_buffer(Lane *lane, BufferId id, size_t size)
{
    Buffer *buffer = &lane->buffers[id];
    buffer_unmap(lane, buffer);
    if (buffer->size < size) {
        buffer_release(lane, buffer);
        buffer->memory = create(lane, CL_MEM_READ_WRITE, size, NULL);
        buffer->size = buffer->memory ? size : 0;
    }
    return buffer->memory;
}

cl_mem lane_upload(Lane *lane, BufferId id, const void *data, size_t size)
{
    Buffer *buffer = &lane->buffers[id];
    if (lane->engine->shares_host_memory) {
        buffer_release(lane, buffer);
        buffer->memory = create(lane, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, size, data);
        buffer->wraps_host = true;
        return buffer->memory;
    }
    cl_mem memory = lane_buffer(lane, id, size);
    void *pinned = pin(lane, buffer);
    if (pinned) {
        memcpy(pinned, data, size);
        lane_check(lane,
                   clEnqueueWriteBuffer(lane->queue, memory, CL_FALSE, 0, size, pinned, 0, NULL,
                                        lane_event(lane, "upload")),
                   "upload an image");
    }
    return memory;
}

const void *lane_download(Lane *lane, BufferId id, size_t size)
{
    Buffer *buffer = &lane->buffers[id];
    if (lane->engine->shares_host_memory) {
        buffer_unmap(lane, buffer);
        return buffer->mapped = map(lane, buffer->memory, CL_MAP_READ, size);
    }
    void *pinned = pin(lane, buffer);
    if (pinned)
        lane_check(lane,
                   clEnqueueReadBuffer(lane->queue, buffer->memory, CL_TRUE, 0, size, pinned, 0,
                                       NULL, lane_event(lane, "download")),
                   "download a result");
    return lane->failed ? NULL : pinned;
}

cl_mem lane_fill(Lane *lane, BufferId id, size_t count, cl_uint value)
{
    static const ProgramSpec program = {.files = "device/fill"};
    cl_mem memory = lane_buffer(lane, id, count * sizeof value);
    cl_uint words = (cl_uint)count;
    const size_t row = 4096; /* the grid is no wider for another count; see engine_enter */
    lane_launch(lane, &program, "fillWords", (Grid){row, count / row + 1, PER_PIXEL},
                ARGS(ARG(memory), ARG(words), ARG(value)));
    return memory;
}

cl_mem lane_image(Lane *lane, BufferId id, cl_channel_type type, const size_t sides[3],
                  cl_mem pixels)
{
    Buffer *buffer = &lane->buffers[id];
    if (!lane->failed && memcmp(buffer->sides, sides, sizeof buffer->sides) != 0) {
        cl_int status;
        cl_image_format format = {CL_RGBA, type};
        cl_image_desc shape = {.image_type =
                                   sides[2] > 1 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                               .image_width = sides[0],
                               .image_height = sides[1],
                               .image_depth = sides[2]};
        buffer_release(lane, buffer);
        buffer->memory =
            clCreateImage(lane->engine->context, CL_MEM_READ_ONLY, &format, &shape, NULL, &status);
        if (lane_check(lane, status, "allocate an image"))
            memcpy(buffer->sides, sides, sizeof buffer->sides);
    }
    if (!lane->failed && pixels)
        lane_check(lane,
                   clEnqueueCopyBufferToImage(lane->queue, pixels, buffer->memory, 0,
                                              (size_t[3]){0}, sides, 0, NULL,
                                              lane_event(lane, "copy to image")),
                   "fill an image");
    return buffer->memory;
}

bool lane_holds(Lane *lane, BufferId id, const void *inputs, size_t size)
{
    Buffer *buffer = &lane->buffers[id];
    assert(size <= sizeof buffer->inputs);
    bool same = buffer->has_inputs && memcmp(buffer->inputs, inputs, size) == 0;
    memcpy(buffer->inputs, inputs, size);
    buffer->has_inputs = true;
    return same;
}
