/* The inside of a Lane, for lane.c (commands) and lane_buffers.c (memory). */
#pragma once

#include "device/queue.h"

enum { LANE_EVENTS_MAX = 64, BUFFER_INPUTS_MAX = 128 };

typedef struct {
    cl_mem memory;
    size_t size;
    bool wraps_host; /* it is the caller's memory, for this frame only */
    void *mapped;
    cl_mem pinned; /* host memory that a GPU copies to and from at full speed */
    void *pinned_data;
    size_t pinned_size;
    size_t sides[3]; /* of an image */
    unsigned char inputs[BUFFER_INPUTS_MAX];
    bool has_inputs;
} Buffer;

typedef struct {
    cl_program program;
    const char *name;
    cl_kernel kernel;
    size_t group_max; /* its own limit, which may lie below the device's */
} Kernel;

struct Lane {
    Engine *engine;
    cl_command_queue queue;
    Error *error;
    bool failed;
    Buffer buffers[BUFFER_COUNT];
    Kernel *kernels; /* each lane has its own: setting arguments is not thread-safe */
    size_t kernel_count;
    Profile *profile;
    struct {
        const char *name;
        cl_event event;
    } events[LANE_EVENTS_MAX];
    int event_count;
};

/* Keeps the first failure. True if there has been none. */
bool lane_check(Lane *lane, cl_int status, const char *action);
/* Where the next command leaves its event, or NULL unless profiling. */
cl_event *lane_event(Lane *lane, const char *name);

void buffer_unmap(Lane *lane, Buffer *buffer);
/* Releases the device's side and keeps the pinned one. */
void buffer_release(Lane *lane, Buffer *buffer);
void buffer_unpin(Lane *lane, Buffer *buffer);
