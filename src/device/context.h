/* One OpenCL context and its programs, shared by all threads. Work goes through a DeviceQueue. */
#pragma once

#include "base/notes.h"
#include "base/temp_files.h"
#include "device/devices.h"

/* A program: files of cl/ without their suffix, such as "lens rays", and its -D options. */
typedef struct {
    const char *files; /* static */
    char options[384];
    size_t pixel_group; /* the size of its per-pixel work-groups; 0: the engine's */
} ProgramSpec;

typedef struct BuiltProgram BuiltProgram;

/* Closed when zeroed. Once it is open, only the functions below change it. */
typedef struct {
    Device device;
    cl_context handle;
    /* A GPU gets copies through pinned memory, cooperating work-groups and its texture units. */
    bool shares_host_memory, packs_in_groups;
    size_t image_side_max; /* 0: sample from buffers */
    size_t pixel_group;    /* PIXEL_GROUP_MAX, or less if the device asks it */
    size_t buffer_size_max;
    bool limits_loops; /* it ends a work-item's loops, unannounced, after 65535 rounds in all */
    bool exact_division, profiling;
    TempFiles *temp_files;
    pthread_mutex_t lock;
    BuiltProgram *programs;
    pthread_rwlock_t gate;
    uint64_t admitted_shape;
} DeviceContext;

/* Opens the best device for `choice` that works. Call context_close whatever the result. */
bool context_open(DeviceContext *context, int choice, bool profiling, TempFiles *temp_files,
                  Notes *notes, Error *error);
void context_close(DeviceContext *context);

/* Loads or builds a program on its first use. The engine owns it. A failure (NULL) lasts. */
cl_program context_program(DeviceContext *context, const ProgramSpec *spec, Error *error);

/*
 * Only work of one shape is on the device at a time, because PoCL aborts if a kernel is launched
 * wider than ever before while it still runs for another thread. Equal shapes mean equal grids.
 */
void context_enter(DeviceContext *context, uint64_t shape);
void context_leave(DeviceContext *context);
