#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "device/queue_state.h"

DeviceQueue *queue_create(DeviceContext *context, Profile *profile, Error *error)
{
    DeviceQueue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        (void)fail_memory(error);
        return NULL;
    }
    cl_int status;
    queue->context = context;
    queue->profile = profile;
    queue->handle =
        clCreateCommandQueue(context->handle, context->device.id,
                             context->profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    if (cl_check(status, "make a queue", error))
        return queue;
    free(queue);
    return NULL;
}

void queue_destroy(DeviceQueue *queue)
{
    if (!queue)
        return;
    queue->failed = true; /* there is no one left to tell */
    for (Buffer *buffer = queue->buffers; buffer < queue->buffers + BUFFER_COUNT; buffer++) {
        buffer_release(queue, buffer);
        buffer_unpin(queue, buffer);
    }
    clFinish(queue->handle);
    for (size_t i = 0; i < queue->kernel_count; i++)
        clReleaseKernel(queue->kernels[i].kernel);
    clReleaseCommandQueue(queue->handle);
    free(queue->kernels);
    free(queue);
}

const DeviceContext *queue_context(const DeviceQueue *queue)
{
    return queue->context;
}

bool queue_check(DeviceQueue *queue, cl_int status, const char *action)
{
    queue->failed = queue->failed || !cl_check(status, action, queue->error);
    return !queue->failed;
}

cl_event *queue_event(DeviceQueue *queue, const char *name)
{
    if (!queue->context->profiling || queue->event_count == QUEUE_EVENTS_MAX)
        return NULL;
    queue->events[queue->event_count].name = name;
    queue->events[queue->event_count].event = NULL;
    return &queue->events[queue->event_count++].event;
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
        cl_ulong spent = event_time(queue, event, CL_PROFILING_COMMAND_END) -
                         event_time(queue, event, CL_PROFILING_COMMAND_START);
        profile_add(queue->profile,
                    (ProfileStage){queue->events[i].name, true, (double)spent * 1e-9, 1});
        clReleaseEvent(event);
    }
    queue->event_count = 0;
}

void queue_begin(DeviceQueue *queue, uint64_t shape, Error *error)
{
    context_enter(queue->context, shape);
    queue->error = error;
    queue->failed = false;
    for (Buffer *buffer = queue->buffers; buffer < queue->buffers + BUFFER_COUNT; buffer++)
        buffer_unmap(queue, buffer);
}

bool queue_end(DeviceQueue *queue)
{
    queue_check(queue, clFinish(queue->handle), "finish a frame");
    context_leave(queue->context);
    collect_events(queue);
    for (Buffer *buffer = queue->buffers; buffer < queue->buffers + BUFFER_COUNT; buffer++)
        if (buffer->wraps_host || queue->failed)
            buffer_release(queue, buffer);
    return !queue->failed;
}

void queue_refuse(DeviceQueue *queue, const char *cause)
{
    if (!queue->failed)
        error_set(queue->error, ERROR_INPUT, "device %s %s, or try another --device",
                  queue->context->device.name, cause);
    queue->failed = true;
}

/* NULL on failure. The result lasts until the next call. */
static const Kernel *find_kernel(DeviceQueue *queue, const ProgramSpec *spec, const char *name,
                                 Error *error)
{
    double start = clock_seconds();
    cl_program program = context_program(queue->context, spec, error);
    for (size_t i = 0; i < queue->kernel_count; i++)
        if (queue->kernels[i].program == program && strcmp(queue->kernels[i].name, name) == 0)
            return &queue->kernels[i];

    Kernel *kernels =
        program ? array_grow(queue->kernels, queue->kernel_count, sizeof *kernels, error) : NULL;
    if (!kernels)
        return NULL;
    queue->kernels = kernels;
    cl_int status;
    Kernel *made = &kernels[queue->kernel_count];
    *made = (Kernel){program, name, clCreateKernel(program, name, &status)};
    if (!cl_check(status, "make a kernel", error))
        return NULL;
    queue->kernel_count++;
    status =
        clGetKernelWorkGroupInfo(made->kernel, queue->context->device.id, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof made->group_max, &made->group_max, NULL);
    profile_lap(queue->profile, "load kernels", start);
    return cl_check(status, "describe a kernel", error) ? made : NULL;
}

bool queue_can_launch(DeviceQueue *queue, const ProgramSpec *program, const char *name,
                      size_t group)
{
    Error ignored;
    const Kernel *kernel = queue->failed ? NULL : find_kernel(queue, program, name, &ignored);
    return kernel && kernel->group_max >= group;
}

/* Settles the group of a per-pixel kernel, and builds it again if it cannot have the usual one. */
static cl_kernel kernel_for(DeviceQueue *queue, const ProgramSpec *program, const char *name,
                            Grid *grid)
{
    const Kernel *kernel = queue->failed ? NULL : find_kernel(queue, program, name, queue->error);
    if (kernel && grid->group == PER_PIXEL) {
        grid->group = queue->context->pixel_group;
        if (kernel->group_max > 0 && kernel->group_max < grid->group) {
            ProgramSpec narrower = *program;
            grid->group = narrower.pixel_group = kernel->group_max;
            kernel = find_kernel(queue, &narrower, name, queue->error);
        }
    }
    queue->failed |= !kernel;
    return kernel ? kernel->kernel : NULL;
}

void queue_launch_with(DeviceQueue *queue, const ProgramSpec *program, const char *name, Grid grid,
                       const KernelArg *first, const KernelArg *second)
{
    cl_kernel kernel = kernel_for(queue, program, name, &grid);
    if (!kernel)
        return;
    cl_int status = CL_SUCCESS;
    cl_uint index = 0;
    for (; first->size && !status; first++)
        status = clSetKernelArg(kernel, index++, first->size, first->value);
    for (; second && second->size && !status; second++)
        status = clSetKernelArg(kernel, index++, second->size, second->value);

    size_t global[2] = {(grid.width + grid.group - 1) / grid.group * grid.group, grid.height};
    size_t local[2] = {grid.group, 1};
    if (!status)
        status = clEnqueueNDRangeKernel(queue->handle, kernel, 2, NULL, global, local, 0, NULL,
                                        queue_event(queue, name));
    if (status) {
        char action[80];
        snprintf(action, sizeof action, "launch %s", name);
        queue_check(queue, status, action);
    }
}
