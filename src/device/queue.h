/*
 * One thread's way to the device: a queue, kernels, and buffers that last from frame to frame.
 * Between lane_begin and lane_end the first failure is kept and later calls do nothing, so a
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
    BUFFER_VERDICTS,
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
    BUFFER_TALLIES,
    BUFFER_RECORDS,
    BUFFER_FACES,
    BUFFER_DOTS,
    BUFFER_WINNERS,
    BUFFER_COUNT
} BufferId;

typedef struct Lane Lane;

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
Lane *lane_create(Engine *engine, Profile *profile, Error *error);
/* Accepts NULL. */
void lane_destroy(Lane *lane);
const Engine *lane_engine(const Lane *lane);

/* Voids all downloads. `shape` is as for engine_enter. A failure will be described in `error`. */
void lane_begin(Lane *lane, uint64_t shape, Error *error);
/* Waits for the device and lets go of what was uploaded. False if anything failed. */
bool lane_end(Lane *lane);

/* At least `size` bytes, owned by the lane. The contents last until it has to grow. */
cl_mem lane_buffer(Lane *lane, BufferId id, size_t size);
/* A buffer that holds `data`, which must not change before lane_end. Once a lane_begin. */
cl_mem lane_upload(Lane *lane, BufferId id, const void *data, size_t size);
/* Waits for the first `size` bytes of a buffer. NULL on failure. */
const void *lane_download(Lane *lane, BufferId id, size_t size);
/* A buffer of `count` words, each set to `value`. */
cl_mem lane_fill(Lane *lane, BufferId id, size_t count, cl_uint value);
/* An RGBA image, 3-D if sides[2] is above 1, copied from `pixels` unless that is NULL. */
cl_mem lane_image(Lane *lane, BufferId id, cl_channel_type type, const size_t sides[3],
                  cl_mem pixels);

/* True if the buffer was last made for these same `size` bytes of `inputs`. It remembers them. */
bool lane_holds(Lane *lane, BufferId id, const void *inputs, size_t size);

/* True if the kernel compiles and can run in such groups. Where it cannot, nothing has failed. */
bool lane_can_launch(Lane *lane, const ProgramSpec *program, const char *name, size_t group);
/* Fails this frame alone, for a cause that completes "the device ...". */
void lane_refuse(Lane *lane, const char *cause);

/* `name` is a static string. The second list of arguments may be NULL. */
void lane_launch_with(Lane *lane, const ProgramSpec *program, const char *name, Grid grid,
                      const KernelArg *first, const KernelArg *second);

static inline void lane_launch(Lane *lane, const ProgramSpec *program, const char *name, Grid grid,
                               const KernelArg *arguments)
{
    lane_launch_with(lane, program, name, grid, arguments, NULL);
}
