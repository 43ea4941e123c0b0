/*
 * What the first GPU can do at best. "bench-device context" makes and releases a bare context;
 * "bench-device copy" also prints the bytes a second, read plus written, of a buffer copy.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/opencl.h"

enum { PLATFORMS_MAX = 16, COPIES = 20 };

#define COPY_SIZE ((size_t)512 << 20)

static void check(cl_int status)
{
    Error error;
    if (!cl_check(status, "run the benchmark", &error)) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static double best_copy_rate(cl_context context, cl_device_id device)
{
    cl_int status;
    cl_command_queue queue =
        clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    check(status);
    cl_mem buffers[2];
    for (int i = 0; i < 2; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, COPY_SIZE, NULL, &status);
        check(status);
        check(clEnqueueFillBuffer(queue, buffers[i], &i, sizeof i, 0, COPY_SIZE, 0, NULL, NULL));
    }
    cl_ulong best = CL_ULONG_MAX, start, end;
    for (int i = 0; i < COPIES; i++) {
        cl_event event;
        check(clEnqueueCopyBuffer(queue, buffers[0], buffers[1], 0, 0, COPY_SIZE, 0, NULL, &event));
        check(clWaitForEvents(1, &event));
        check(
            clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
        check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
        best = end - start < best ? end - start : best;
    }
    return 2e9 * (double)COPY_SIZE / (double)best;
}

int main(int argc, char **argv)
{
    cl_platform_id platforms[PLATFORMS_MAX];
    cl_device_id device = NULL;
    cl_uint count;
    cl_int status = CL_DEVICE_NOT_FOUND;
    check(clGetPlatformIDs(PLATFORMS_MAX, platforms, &count));
    for (cl_uint i = 0; i < count && i < PLATFORMS_MAX && status; i++)
        status = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL);
    check(status);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    if (argc == 2 && strcmp(argv[1], "copy") == 0)
        printf("%.0f\n", best_copy_rate(context, device));
    check(clReleaseContext(context));
    return EXIT_SUCCESS;
}
