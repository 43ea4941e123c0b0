/* The inside of a DeviceQueue, for lane.c (commands) and queue_buffers.c (memory). */
#pragma once

#include "device/queue.h"

enum { QUEUE_EVENTS_MAX = 64, BUFFER_INPUTS_MAX = 128 };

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

struct DeviceQueue {
    DeviceContext *context;
    cl_command_queue handle;
    Error *error;
    bool failed;
    Buffer buffers[BUFFER_COUNT];
    Kernel *kernels; /* each lane has its own: setting arguments is not thread-safe */
    size_t kernel_count;
    Profile *profile;
    struct {
        const char *name;
        cl_event event;
    } events[QUEUE_EVENTS_MAX];
    int event_count;
};

/* Keeps the first failure. True if there has been none. */
bool queue_check(DeviceQueue *queue, cl_int status, const char *action);
/* Where the next command leaves its event, or NULL unless profiling. */
cl_event *queue_event(DeviceQueue *queue, const char *name);

void buffer_unmap(DeviceQueue *queue, Buffer *buffer);
/* Releases the device's side and keeps the pinned one. */
void buffer_release(DeviceQueue *queue, Buffer *buffer);
void buffer_unpin(DeviceQueue *queue, Buffer *buffer);
