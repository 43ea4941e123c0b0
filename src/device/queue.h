/*
 * One thread's way to the device: a queue, kernels, and buffers that last from frame to frame.
 * Between queue_begin and queue_end the first failure is kept and later calls do nothing, so a
 * pipeline reads as a plain list of steps and is checked once.
 */
#pragma once

#include "base/profile.h"
#include "device/context.h"

typedef enum {
    BUFFER_RAW_DEPTH,
    BUFFER_RAW_COLOR,
    BUFFER_MASK,
    BUFFER_RAYS,
    BUFFER_METRES,
    BUFFER_DEPTH,
    BUFFER_SPARE_DEPTH,
    BUFFER_STATUSES,
    BUFFER_XYZW,
    BUFFER_PADDED_COLOR,
    BUFFER_PICTURE,
    BUFFER_TABLE,
    BUFFER_TABLE_IMAGE,
    BUFFER_NEAREST,
    BUFFER_FLOAT_COLOR,
    BUFFER_RED,
    BUFFER_GREEN,
    BUFFER_BLUE,
    BUFFER_BYTE_COLOR,
    BUFFER_POINTS_8D,
    BUFFER_GEOMETRY,
    BUFFER_RGBA,
    BUFFER_ROW_FITS,
    BUFFER_NORMALS,
    BUFFER_VERTEX_NUMBERS,
    BUFFER_TILE_COUNTS,
    BUFFER_RECORDS,
    BUFFER_FACES,
    BUFFER_DOTS,
    BUFFER_WINNERS,
    BUFFER_COUNT
} BufferId;

typedef struct DeviceQueue DeviceQueue;

typedef struct {
    size_t size;
    const void *value;
} KernelArg;

/* ARG takes a variable; a null cl_mem becomes a null pointer. ARGS ends the list. */
#define ARG(variable) ((KernelArg){sizeof(__typeof__(variable)), &(variable)})
#define ARGS(...) ((const KernelArg[]){__VA_ARGS__, {0, NULL}})

/* `width` by `height` work-items, in groups of `group` along the width, rounded up. */
typedef struct {
    size_t width, height, group;
} Grid;

/* The group of a kernel that is marked PER_PIXEL: as many work-items as it can have. */
enum { PER_PIXEL = 0 };

/* The lane borrows the engine, and the profile, to which it adds each command's time. */
DeviceQueue *queue_create(DeviceContext *context, Profile *profile, Error *error);
/* Accepts NULL. */
void queue_destroy(DeviceQueue *queue);
const DeviceContext *queue_context(const DeviceQueue *queue);

/* Voids all downloads. `shape` is as for context_enter. A failure will be described in `error`. */
void queue_begin(DeviceQueue *queue, uint64_t shape, Error *error);
/* Waits for the device and lets go of what was uploaded. False if anything failed. */
bool queue_end(DeviceQueue *queue);

/* At least `size` bytes, owned by the lane. The contents last until it has to grow. */
cl_mem queue_buffer(DeviceQueue *queue, BufferId id, size_t size);
/* A buffer that holds `data`, which must not change before queue_end. Once a queue_begin. */
cl_mem queue_upload(DeviceQueue *queue, BufferId id, const void *data, size_t size);
/* Waits for the first `size` bytes of a buffer. NULL on failure. */
const void *queue_download(DeviceQueue *queue, BufferId id, size_t size);
/* A buffer of `count` words, each set to `value`. */
cl_mem queue_fill(DeviceQueue *queue, BufferId id, size_t count, cl_uint value);
/* An RGBA image, 3-D if sides[2] is above 1, copied from `pixels` unless that is NULL. */
cl_mem queue_image(DeviceQueue *queue, BufferId id, cl_channel_type type, const size_t sides[3],
                   cl_mem pixels);

/* True if the buffer was last made for these same `size` bytes of `inputs`. It remembers them. */
bool queue_holds(DeviceQueue *queue, BufferId id, const void *inputs, size_t size);

/* True if the kernel compiles and can run in such groups. Where it cannot, nothing has failed. */
bool queue_can_launch(DeviceQueue *queue, const ProgramSpec *program, const char *name,
                      size_t group);
/* Fails this frame alone, for a cause that completes "the device ...". */
void queue_refuse(DeviceQueue *queue, const char *cause);

/* `name` is a static string. The second list of arguments may be NULL. */
void queue_launch_with(DeviceQueue *queue, const ProgramSpec *program, const char *name, Grid grid,
                       const KernelArg *first, const KernelArg *second);

static inline void queue_launch(DeviceQueue *queue, const ProgramSpec *program, const char *name,
                                Grid grid, const KernelArg *arguments)
{
    queue_launch_with(queue, program, name, grid, arguments, NULL);
}
