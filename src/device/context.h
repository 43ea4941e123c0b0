/*
 * An open device and its built programs, shared by all threads. It knows nothing of frames or runs,
 * so one context can serve many runs. Commands go through a DeviceQueue.
 */
#pragma once

#include "device/client.h"

typedef struct BuiltProgram BuiltProgram;
typedef struct KernelWidth KernelWidth;

/* Closed when zeroed. It must not move while open, and only the functions below change it. */
typedef struct {
    Device device;
    DeviceTraits traits;
    DeviceClient *client; /* if set, another process has the device, and all below is unused */

    cl_context handle;
    Compiler compiler;
    bool shares_host_memory; /* kernels work in the host's memory, so nothing is copied */
    bool locks_launches;     /* PoCL needs the launch lock, which would slow a GPU's first frames */

    pthread_mutex_t lock; /* for the two lists */
    BuiltProgram *programs;
    KernelWidth *widths;
    pthread_rwlock_t launch_lock; /* see queue.c */
} DeviceContext;

/*
 * Opens the best working device for `choice`, which is DEVICE_AUTO or the like. Call context_close
 * whatever the result.
 */
bool context_open(DeviceContext *context, int choice, Notes *notes, Error *error);
/*
 * Instead of context_open: uses the device of the process that keeps it warm, and borrows `client`.
 * False if that process cannot serve.
 */
bool context_borrow(DeviceContext *context, DeviceClient *client, Notes *notes);
void context_close(DeviceContext *context);

/* Builds a program on its first use; the context owns it. One that fails is NULL every time. */
cl_program context_program(DeviceContext *context, const ProgramSpec *spec, Error *error);
/* The longest side of any grid so far for this kernel, under launch_lock. NULL on failure. */
size_t *context_widest_grid(DeviceContext *context, cl_program program, const char *kernel,
                            Error *error);
