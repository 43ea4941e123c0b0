#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "device/queue_state.h"

Lane *lane_create(Engine *engine, Profile *profile, Error *error)
{
    Lane *lane = calloc(1, sizeof *lane);
    if (!lane) {
        (void)fail_memory(error);
        return NULL;
    }
    cl_int status;
    lane->engine = engine;
    lane->profile = profile;
    lane->queue = clCreateCommandQueue(engine->context, engine->device.id,
                                       engine->profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    if (cl_check(status, "make a queue", error))
        return lane;
    free(lane);
    return NULL;
}

void lane_destroy(Lane *lane)
{
    if (!lane)
        return;
    lane->failed = true; /* there is no one left to tell */
    for (Buffer *buffer = lane->buffers; buffer < lane->buffers + BUFFER_COUNT; buffer++) {
        buffer_release(lane, buffer);
        buffer_unpin(lane, buffer);
    }
    clFinish(lane->queue);
    for (size_t i = 0; i < lane->kernel_count; i++)
        clReleaseKernel(lane->kernels[i].kernel);
    clReleaseCommandQueue(lane->queue);
    free(lane->kernels);
    free(lane);
}

const Engine *lane_engine(const Lane *lane)
{
    return lane->engine;
}

bool lane_check(Lane *lane, cl_int status, const char *action)
{
    lane->failed = lane->failed || !cl_check(status, action, lane->error);
    return !lane->failed;
}

cl_event *lane_event(Lane *lane, const char *name)
{
    if (!lane->engine->profiling || lane->event_count == LANE_EVENTS_MAX)
        return NULL;
    lane->events[lane->event_count].name = name;
    lane->events[lane->event_count].event = NULL;
    return &lane->events[lane->event_count++].event;
}

static cl_ulong event_time(Lane *lane, cl_event event, cl_profiling_info which)
{
    cl_ulong nanoseconds = 0;
    lane_check(lane, clGetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, NULL),
               "time a command");
    return nanoseconds;
}

static void collect_events(Lane *lane)
{
    for (int i = 0; i < lane->event_count; i++) {
        cl_event event = lane->events[i].event;
        if (!event)
            continue;
        cl_ulong spent = event_time(lane, event, CL_PROFILING_COMMAND_END) -
                         event_time(lane, event, CL_PROFILING_COMMAND_START);
        profile_add(lane->profile,
                    (ProfileStage){lane->events[i].name, true, (double)spent * 1e-9, 1});
        clReleaseEvent(event);
    }
    lane->event_count = 0;
}

void lane_begin(Lane *lane, uint64_t shape, Error *error)
{
    engine_enter(lane->engine, shape);
    lane->error = error;
    lane->failed = false;
    for (Buffer *buffer = lane->buffers; buffer < lane->buffers + BUFFER_COUNT; buffer++)
        buffer_unmap(lane, buffer);
}

bool lane_end(Lane *lane)
{
    lane_check(lane, clFinish(lane->queue), "finish a frame");
    engine_leave(lane->engine);
    collect_events(lane);
    for (Buffer *buffer = lane->buffers; buffer < lane->buffers + BUFFER_COUNT; buffer++)
        if (buffer->wraps_host || lane->failed)
            buffer_release(lane, buffer);
    return !lane->failed;
}

void lane_refuse(Lane *lane, const char *cause)
{
    if (!lane->failed)
        error_set(lane->error, ERROR_INPUT, "device %s %s, or try another --device",
                  lane->engine->device.name, cause);
    lane->failed = true;
}

/* NULL on failure. The result lasts until the next call. */
static const Kernel *find_kernel(Lane *lane, const ProgramSpec *spec, const char *name,
                                 Error *error)
{
    double start = clock_seconds();
    cl_program program = engine_program(lane->engine, spec, error);
    for (size_t i = 0; i < lane->kernel_count; i++)
        if (lane->kernels[i].program == program && strcmp(lane->kernels[i].name, name) == 0)
            return &lane->kernels[i];

    Kernel *kernels =
        program ? array_grow(lane->kernels, lane->kernel_count, sizeof *kernels, error) : NULL;
    if (!kernels)
        return NULL;
    lane->kernels = kernels;
    cl_int status;
    Kernel *made = &kernels[lane->kernel_count];
    *made = (Kernel){program, name, clCreateKernel(program, name, &status)};
    if (!cl_check(status, "make a kernel", error))
        return NULL;
    lane->kernel_count++;
    status =
        clGetKernelWorkGroupInfo(made->kernel, lane->engine->device.id, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof made->group_max, &made->group_max, NULL);
    profile_lap(lane->profile, "load kernels", start);
    return cl_check(status, "describe a kernel", error) ? made : NULL;
}

bool lane_can_launch(Lane *lane, const ProgramSpec *program, const char *name, size_t group)
{
    Error ignored;
    const Kernel *kernel = lane->failed ? NULL : find_kernel(lane, program, name, &ignored);
    return kernel && kernel->group_max >= group;
}

/* Settles the group of a per-pixel kernel, and builds it again if it cannot have the usual one. */
static cl_kernel kernel_for(Lane *lane, const ProgramSpec *program, const char *name, Grid *grid)
{
    const Kernel *kernel = lane->failed ? NULL : find_kernel(lane, program, name, lane->error);
    if (kernel && grid->group == PER_PIXEL) {
        grid->group = lane->engine->pixel_group;
        if (kernel->group_max > 0 && kernel->group_max < grid->group) {
            ProgramSpec narrower = *program;
            grid->group = narrower.pixel_group = kernel->group_max;
            kernel = find_kernel(lane, &narrower, name, lane->error);
        }
    }
    lane->failed |= !kernel;
    return kernel ? kernel->kernel : NULL;
}

void lane_launch_with(Lane *lane, const ProgramSpec *program, const char *name, Grid grid,
                      const KernelArg *first, const KernelArg *second)
{
    cl_kernel kernel = kernel_for(lane, program, name, &grid);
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
        status = clEnqueueNDRangeKernel(lane->queue, kernel, 2, NULL, global, local, 0, NULL,
                                        lane_event(lane, name));
    if (status) {
        char action[80];
        snprintf(action, sizeof action, "launch %s", name);
        lane_check(lane, status, action);
    }
}
