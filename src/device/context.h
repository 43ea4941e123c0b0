/* One OpenCL context and its programs, shared by all threads. Work goes through a Lane. */
#pragma once

#include "base/notes.h"
#include "base/temp_files.h"
#include "device/devices.h"

/* A program: files of cl/ without their suffix, such as "lens rays", and its -D options. */
typedef struct {
    const char *files; /* static */
    char options[256];
    size_t pixel_group; /* the size of its per-pixel work-groups; 0: the engine's */
} ProgramSpec;

typedef struct BuiltProgram BuiltProgram;

/* Closed when zeroed. Once it is open, only the functions below change it. */
typedef struct {
    Device device;
    cl_context context;
    /* A GPU gets copies through pinned memory, cooperating work-groups and its texture units. */
    bool shares_host_memory, packs_in_groups;
    size_t image_side_max; /* 0: sample from buffers */
    size_t pixel_group;    /* PIXEL_GROUP_MAX, or less if the device asks it */
    size_t buffer_size_max;
    bool limits_loops; /* it ends a work-item's loops, unannounced, after 65535 rounds in all */
    bool exact_division, profiling;
    Litter *litter;
    pthread_mutex_t lock;
    BuiltProgram *programs;
    pthread_rwlock_t gate;
    uint64_t admitted_shape;
} Engine;

/* Opens the best device for `choice` that works. Call engine_close whatever the result. */
bool engine_open(Engine *engine, int choice, bool profiling, Litter *litter, Notes *notes,
                 Error *error);
void engine_close(Engine *engine);

/* Loads or builds a program on its first use. The engine owns it. A failure (NULL) lasts. */
cl_program engine_program(Engine *engine, const ProgramSpec *spec, Error *error);

/*
 * Only work of one shape is on the device at a time, because PoCL aborts if a kernel is launched
 * wider than ever before while it still runs for another thread. Equal shapes mean equal grids.
 */
void engine_enter(Engine *engine, uint64_t shape);
void engine_leave(Engine *engine);
