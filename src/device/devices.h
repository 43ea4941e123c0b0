/* The OpenCL devices of all platforms, and the choice among them. */
#pragma once

#include "device/opencl.h"

enum { DEVICES_MAX = 64 };

/* A device's number in the list, or one of these. */
enum { DEVICE_AUTO = -1, DEVICE_GPU = -2, DEVICE_CPU = -3 };

typedef struct {
    cl_platform_id platform;
    cl_device_id id;
    cl_device_type type;
    char name[256], platform_name[256], driver[256];
    const char *drawback;    /* a string literal: why other devices are tried first; or NULL */
    bool may_be_second_best; /* it is no GPU, and some registered driver did not load */
} Device;

/* What an open device can do, and which kernels suit it. */
typedef struct {
    bool packs_in_groups; /* it suits kernels whose work-items cooperate */
    bool limits_loops;    /* llvmpipe silently ends a work-item's loops after 65535 rounds in all */
    cl_uint vector_width; /* floats in one of a CPU's vectors; 1 for a GPU */
    cl_uint compute_units;
    size_t image_side_max; /* for its texture units; 0: sample from buffers instead */
    size_t buffer_size_max;
} DeviceTraits;

/* Work-items and a work-group, in three dimensions. `size` is rounded up to whole groups. */
typedef struct {
    size_t size[3], group[3];
} Grid;

typedef struct {
    Device items[DEVICES_MAX];
    int count, platform_count;
} DeviceList;

/* Fails, naming what to install, if there is none. */
bool devices_list(DeviceList *list, Error *error);
/* Fills `order` with indices of matching devices, best first. Returns the count; 0 is an error. */
int devices_rank(const DeviceList *list, int choice, int order[DEVICES_MAX], Error *error);
/*
 * The first GPU without a drawback. It does not ask PoCL, which would start a thread for each core.
 */
bool devices_find_gpu(Device *gpu);
bool platform_is_pocl(const char *name);
const char *device_kind(const Device *device);
