#include "device/queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"

struct Kernel {
    cl_program program;
    char name[KERNEL_NAME_MAX];
    cl_kernel handle;
    size_t group_max;    /* its own limit, which may lie below the device's */
    size_t *widest_grid; /* shared by all queues */
};

static const char loading[] = "load kernels"; /* its row in the profile */

bool queue_open(DeviceQueue *queue, DeviceContext *context, Profile *profile, Error *error)
{
    cl_int status = CL_SUCCESS;
    *queue = (DeviceQueue){.profile = profile};
    if (!context->client)
        queue->handle = clCreateCommandQueue(context->handle, context->device.id,
                                             profile ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    queue->context = status == CL_SUCCESS ? context : NULL;
    return cl_check(status, "make a queue", error);
}

void queue_close(DeviceQueue *queue)
{
    Error ignored; /* no result depends on what is left */
    if (queue->handle)
        queue_finish(queue, &ignored);
    for (size_t i = 0; i < queue->kernel_count; i++)
        clReleaseKernel(queue->kernels[i].handle);
    if (queue->handle)
        clReleaseCommandQueue(queue->handle);
    free(queue->kernels);
    *queue = (DeviceQueue){0};
}

bool queue_check(DeviceQueue *queue, cl_int status, const char *action)
{
    if (!queue->failed)
        queue->failed = !cl_check(status, action, &queue->failure);
    return !queue->failed;
}

static cl_ulong event_time(DeviceQueue *queue, cl_event event, cl_profiling_info which)
{
    cl_ulong nanoseconds = 0;
    queue_check(queue,
                clGetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, NULL),
                "time a command");
    return nanoseconds;
}

static void collect_events(DeviceQueue *queue)
{
    for (int i = 0; i < queue->event_count; i++) {
        cl_event event = queue->events[i].event;
        if (!event)
            continue;
        /* With many queues, NVIDIA's driver may note an event's end only after clFinish. */
        queue_check(queue, clWaitForEvents(1, &event), "time a command");
        cl_ulong spent = event_time(queue, event, CL_PROFILING_COMMAND_END) -
                         event_time(queue, event, CL_PROFILING_COMMAND_START);
        profile_add(queue->profile,
                    (ProfileStage){queue->events[i].name, true, (double)spent * 1e-9, 1});
        clReleaseEvent(event);
    }
    queue->event_count = 0;
}

cl_event *queue_event(DeviceQueue *queue, const char *name)
{
    if (!queue->profile)
        return NULL;
    if (queue->event_count == QUEUE_EVENTS_MAX) {
        queue_check(queue, clFinish(queue->handle), "time a command");
        collect_events(queue);
    }
    queue->events[queue->event_count].name = name;
    queue->events[queue->event_count].event = NULL;
    return &queue->events[queue->event_count++].event;
}

/* Waits for this queue's commands, and releases the launch lock. */
static void drain(DeviceQueue *queue)
{
    queue_check(queue, clFinish(queue->handle), "finish a frame");
    if (queue->holds_launch_lock)
        pthread_rwlock_unlock(&queue->context->launch_lock);
    queue->holds_launch_lock = false;
}

bool queue_wait(DeviceQueue *queue)
{
    if (queue->handle)
        drain(queue);
    return !queue->failed;
}

bool queue_finish(DeviceQueue *queue, Error *error)
{
    queue_wait(queue);
    collect_events(queue);
    bool ok = !queue->failed;
    if (!ok)
        *error = queue->failure;
    queue->failed = false;
    return ok;
}

/* On a CPU it waits after all, because the kernels occupy the cores that the host would use. */
bool queue_submit(DeviceQueue *queue, Error *error)
{
    const DeviceContext *context = queue->context;
    bool must_wait =
        !queue->handle || context->locks_launches || context->device.type & CL_DEVICE_TYPE_CPU;
    if (!must_wait && queue_check(queue, clFlush(queue->handle), "start a frame"))
        return true;
    return queue_finish(queue, error);
}

/* With a borrowed context every command is finished already, and a fence stays empty. */
void fence_set(DeviceFence *fence, DeviceQueue *queue)
{
    if (!queue->handle || queue->failed)
        return;
    fence_free(fence);
    queue_check(queue, clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &fence->event),
                "order frames");
}

void fence_await(const DeviceFence *fence, DeviceQueue *queue)
{
    if (fence->event)
        queue_check(queue, clEnqueueBarrierWithWaitList(queue->handle, 1, &fence->event, NULL),
                    "order frames");
}

void fence_free(DeviceFence *fence)
{
    if (fence->event)
        clReleaseEvent(fence->event);
    fence->event = NULL;
}

bool queue_allocate(DeviceQueue *queue, Bytes *bytes, size_t size)
{
    queue->failed = queue->failed || !bytes_allocate(bytes, size, &queue->failure);
    return !queue->failed;
}

void queue_refuse(DeviceQueue *queue, const char *cause)
{
    if (!queue->failed)
        error_set(&queue->failure, ERROR_INPUT, "device %s %s, or try another --device",
                  queue->context->device.name, cause);
    queue->failed = true;
}

static bool forward(DeviceQueue *queue, Request *request, const char *name, Reply *reply)
{
    request->is_timed = queue->profile != NULL;
    if (!queue->failed)
        queue->failed = !client_request(queue->context->client, request, reply, &queue->failure);
    if (queue->failed)
        return false;
    if (queue->profile && reply->loading_seconds >= 0)
        profile_add(queue->profile, (ProfileStage){loading, false, reply->loading_seconds, 1});
    if (queue->profile && reply->device_seconds >= 0)
        profile_add(queue->profile, (ProfileStage){name, true, reply->device_seconds, 1});
    return true;
}

bool queue_forward(DeviceQueue *queue, Request *request, const char *name)
{
    Reply reply;
    return forward(queue, request, name, &reply);
}

/* NULL on failure. The result lasts until the next call. */
static const Kernel *find_kernel(DeviceQueue *queue, const ProgramSpec *spec, const char *name,
                                 Error *error)
{
    double start = clock_seconds();
    cl_program program = context_program(queue->context, spec, error);
    if (!program)
        return NULL;
    for (size_t i = 0; i < queue->kernel_count; i++)
        if (queue->kernels[i].program == program && strcmp(queue->kernels[i].name, name) == 0)
            return &queue->kernels[i];

    size_t *widest = context_widest_grid(queue->context, program, name, error);
    Kernel *kernels =
        widest ? array_grow(queue->kernels, queue->kernel_count, sizeof *kernels, error) : NULL;
    if (!kernels)
        return NULL;
    queue->kernels = kernels;
    cl_int status;
    Kernel *made = &kernels[queue->kernel_count];
    *made = (Kernel){.program = program,
                     .handle = clCreateKernel(program, name, &status),
                     .widest_grid = widest};
    snprintf(made->name, sizeof made->name, "%s", name);
    if (!cl_check(status, "make a kernel", error))
        return NULL;
    queue->kernel_count++;
    status =
        clGetKernelWorkGroupInfo(made->handle, queue->context->device.id, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof made->group_max, &made->group_max, NULL);
    if (queue->profile)
        profile_lap(queue->profile, loading, start);
    return cl_check(status, "describe a kernel", error) ? made : NULL;
}

bool queue_can_launch(DeviceQueue *queue, const ProgramSpec *program, const char *name,
                      size_t group)
{
    if (queue->context->client) {
        Request request = request_for_kernel(REQUEST_CAN_LAUNCH, program, name);
        Reply reply;
        request.size = group;
        return forward(queue, &request, name, &reply) && reply.can_launch;
    }
    Error ignored;
    const Kernel *kernel = queue->failed ? NULL : find_kernel(queue, program, name, &ignored);
    return kernel && kernel->group_max >= group;
}

/* Chooses a PER_PIXEL kernel's group. One that cannot have the usual size is built again. */
static const Kernel *kernel_for(DeviceQueue *queue, const ProgramSpec *program, const char *name,
                                Grid *grid)
{
    if (queue->failed)
        return NULL;
    const Kernel *kernel = find_kernel(queue, program, name, &queue->failure);
    if (kernel && grid->group[0] == 0) {
        grid->group[0] = queue->context->compiler.pixel_group;
        if (kernel->group_max > 0 && kernel->group_max < grid->group[0]) {
            ProgramSpec narrower = *program;
            grid->group[0] = narrower.pixel_group = kernel->group_max;
            kernel = find_kernel(queue, &narrower, name, &queue->failure);
        }
    }
    queue->failed = !kernel;
    return kernel;
}

/*
 * PoCL aborts if a kernel is launched on a wider grid than ever before while it still runs for
 * another thread. So a queue holds the launch lock for reading while it has launches under way,
 * and such a launch takes the lock for writing and runs alone. True for such a launch.
 */
static bool lock_launch(DeviceQueue *queue, const Kernel *kernel, size_t width)
{
    if (!queue->holds_launch_lock)
        pthread_rwlock_rdlock(&queue->context->launch_lock);
    queue->holds_launch_lock = true;
    if (width <= *kernel->widest_grid)
        return false;
    drain(queue);
    pthread_rwlock_wrlock(&queue->context->launch_lock);
    queue->holds_launch_lock = true;
    *kernel->widest_grid = width > *kernel->widest_grid ? width : *kernel->widest_grid;
    return true;
}

static cl_int enqueue(DeviceQueue *queue, const Kernel *kernel, const char *name, Grid grid)
{
    size_t width = 0;
    for (int i = 0; i < 3; i++) {
        grid.size[i] = (grid.size[i] + grid.group[i] - 1) / grid.group[i] * grid.group[i];
        width = grid.size[i] > width ? grid.size[i] : width;
    }
    bool runs_alone = queue->context->locks_launches && lock_launch(queue, kernel, width);
    cl_int status = CL_SUCCESS;
    if (!queue->failed)
        status = clEnqueueNDRangeKernel(queue->handle, kernel->handle, 3, NULL, grid.size,
                                        grid.group, 0, NULL, queue_event(queue, name));
    if (runs_alone)
        drain(queue);
    return status;
}

static void add_arguments(Request *request, const KernelArg *list)
{
    for (; list && list->size; list++)
        request_add_argument(request, list->value, list->size,
                             list->remote ? list->remote->number : 0);
}

void queue_launch_with(DeviceQueue *queue, const ProgramSpec *program, const char *name, Grid grid,
                       const KernelArg *first, const KernelArg *second)
{
    if (queue->context->client) {
        Request request = request_for_kernel(REQUEST_LAUNCH, program, name);
        request.kernel.grid = grid;
        add_arguments(&request, first);
        add_arguments(&request, second);
        queue_forward(queue, &request, name);
        return;
    }
    const Kernel *kernel = kernel_for(queue, program, name, &grid);
    if (!kernel)
        return;
    cl_int status = CL_SUCCESS;
    cl_uint index = 0;
    for (; first->size && !status; first++)
        status = clSetKernelArg(kernel->handle, index++, first->size, first->value);
    for (; second && second->size && !status; second++)
        status = clSetKernelArg(kernel->handle, index++, second->size, second->value);
    if (!status)
        status = enqueue(queue, kernel, name, grid);
    if (status) {
        char action[80];
        snprintf(action, sizeof action, "launch %s", name);
        queue_check(queue, status, action);
    }
}
