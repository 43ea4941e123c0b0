/*
 * One thread's commands for the device. The first failure is kept and later commands do nothing,
 * so a pipeline reads as a plain list of steps and is checked once, by queue_finish.
 */
#pragma once

#include "base/profile.h"
#include "device/context.h"

typedef struct Kernel Kernel;

enum { QUEUE_EVENTS_MAX = 64 };

/* Closed when zeroed. Only device/ changes it. */
typedef struct {
    DeviceContext *context;
    cl_command_queue handle; /* NULL if the context is borrowed */
    bool failed;
    Error failure;
    bool holds_launch_lock;
    Kernel *kernels; /* each queue has its own, as setting arguments is not thread-safe */
    size_t kernel_count;
    Profile *profile;
    struct {
        const char *name;
        cl_event event;
    } events[QUEUE_EVENTS_MAX];
    int event_count;
} DeviceQueue;

/* It borrows the context, and `profile`, which gets each command's time unless it is NULL. */
bool queue_open(DeviceQueue *queue, DeviceContext *context, Profile *profile, Error *error);
void queue_close(DeviceQueue *queue);

/*
 * Waits for all commands. False, with the first failure, if any failed since the last call. Call it
 * before waiting for another thread: unfinished launches can hold up that thread's.
 */
bool queue_finish(DeviceQueue *queue, Error *error);
/* The same, but a failure stays in the queue. */
bool queue_wait(DeviceQueue *queue);
/*
 * Starts the commands, and may return before they end, so a later call may report their failure.
 * Use queue_finish instead if kernels have yet to read a buffer_upload, as its data must not
 * change.
 */
bool queue_submit(DeviceQueue *queue, Error *error);

/* Orders commands across queues. Empty when zeroed. Only one thread at a time may use it. */
typedef struct {
    cl_event event;
} DeviceFence;

/* Marks the queue's commands so far. Submit them before another queue awaits the fence. */
void fence_set(DeviceFence *fence, DeviceQueue *queue);
/* The queue's later commands wait for those that are marked; the host does not. */
void fence_await(const DeviceFence *fence, DeviceQueue *queue);
void fence_free(DeviceFence *fence);

/* As bytes_allocate, but a failure stays in the queue. False if the queue has failed. */
bool queue_allocate(DeviceQueue *queue, Bytes *bytes, size_t size);
/* Fails with an ERROR_INPUT, so that other frames go on. `cause` completes "device NAME ...". */
void queue_refuse(DeviceQueue *queue, const char *cause);

typedef struct {
    size_t size;
    const void *value;
    const RemoteBuffer *remote; /* for a buffer */
} KernelArg;

/* ARG takes a variable; buffer.h has BUFFER for a buffer. ARGS makes a list of them. */
#define ARG(variable) ((KernelArg){.size = sizeof(__typeof__(variable)), .value = &(variable)})
#define ARGS(...) ((const KernelArg[]){__VA_ARGS__, {0}})

/* For a kernel that is marked PER_PIXEL. A group width of 0 lets the queue choose it. */
static inline Grid grid_per_pixel(size_t width, size_t height)
{
    return (Grid){{width, height, 1}, {0, 1, 1}};
}

/* True if the kernel compiles and allows groups of this many work-items. The queue never fails by
 * it. */
bool queue_can_launch(DeviceQueue *queue, const ProgramSpec *program, const char *name,
                      size_t group);
/* `name` must outlast the profile. The kernel gets both lists; the second may be NULL. */
void queue_launch_with(DeviceQueue *queue, const ProgramSpec *program, const char *name, Grid grid,
                       const KernelArg *first, const KernelArg *second);

static inline void queue_launch(DeviceQueue *queue, const ProgramSpec *program, const char *name,
                                Grid grid, const KernelArg *arguments)
{
    queue_launch_with(queue, program, name, grid, arguments, NULL);
}

/* For buffer.c. This keeps the first failure, and is true if there has been none. */
bool queue_check(DeviceQueue *queue, cl_int status, const char *action);
/* Where the next command is to leave its event, or NULL unless it is being profiled. */
cl_event *queue_event(DeviceQueue *queue, const char *name);
/* Sends a request to the process that has the device. `name` is its row in the profile. */
bool queue_forward(DeviceQueue *queue, Request *request, const char *name);
