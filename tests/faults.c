/*
 * Preloaded by tests to make one call fail. FAULT names the call, and FAULT_AFTER says how many
 * succeed first. FAULT=tmpfile stands for a file system without O_TMPFILE, such as NFS.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compute/opencl.h"

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool is_named(const char *call)
{
    const char *faults = getenv("FAULT");
    return faults && strstr(faults, call);
}

static bool strikes(const char *call)
{
    static atomic_long calls;
    const char *after = getenv("FAULT_AFTER");
    return is_named(call) && calls++ >= (after ? strtol(after, NULL, 10) : 0);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *status)
{
    if (!strikes("allocate"))
        return REAL(clCreateBuffer)(context, flags, size, host, status);
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return strikes("launch")
               ? CL_OUT_OF_RESOURCES
               : REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local,
                                              wait_count, waits, event);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument)
{
    return strikes("thread") ? EAGAIN : REAL(pthread_create)(thread, attributes, start, argument);
}

/* Only the blocks of a cloud are this long. */
ssize_t write(int descriptor, const void *data, size_t size)
{
    if (size > 1000000 && is_named("stall"))
        pause();
    if (size < 1000000 || !strikes("full"))
        return REAL(write)(descriptor, data, size);
    errno = ENOSPC;
    return -1;
}

int open(const char *path, int flags, ...)
{
    bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = unnamed || flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (!unnamed || !is_named("tmpfile"))
        return REAL(open)(path, flags, mode);
    errno = EOPNOTSUPP;
    return -1;
}
