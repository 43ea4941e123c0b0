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
    const char *drawback; /* a string literal: why other devices are tried first; or NULL */
} Device;

typedef struct {
    Device items[DEVICES_MAX];
    int count;
} DeviceList;

/* Fails, naming what to install, if there is none. */
bool devices_list(DeviceList *list, Error *error);
/* Fills `order` with indices of matching devices, best first. Returns the count; 0 is an error. */
int devices_rank(const DeviceList *list, int choice, int order[DEVICES_MAX], Error *error);
const char *device_kind(const Device *device);
