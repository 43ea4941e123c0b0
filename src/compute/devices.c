#include "compute/devices.h"

enum { PLATFORMS_MAX = 16 };

static bool describe(Device *device)
{
    cl_device_id id = device->id;
    cl_bool available = CL_FALSE, little_endian = CL_FALSE;
    return !clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof device->type, &device->type, NULL) &&
           !clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof device->name, device->name, NULL) &&
           !clGetDeviceInfo(id, CL_DRIVER_VERSION, sizeof device->driver, device->driver, NULL) &&
           !clGetDeviceInfo(id, CL_DEVICE_AVAILABLE, sizeof available, &available, NULL) &&
           !clGetDeviceInfo(id, CL_DEVICE_ENDIAN_LITTLE, sizeof little_endian, &little_endian,
                            NULL) &&
           !clGetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof device->platform_name,
                              device->platform_name, NULL) &&
           available && little_endian;
}

/* A platform that fails is passed over: one broken driver must not hide the others. */
static void add_devices(DeviceList *list, cl_platform_id platform)
{
    cl_device_id ids[DEVICES_MAX];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, DEVICES_MAX, ids, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < DEVICES_MAX && list->count < DEVICES_MAX; i++) {
        list->items[list->count] = (Device){.platform = platform, .id = ids[i]};
        list->count += describe(&list->items[list->count]);
    }
}

bool devices_list(DeviceList *list, Error *error)
{
    cl_platform_id platforms[PLATFORMS_MAX];
    cl_uint count = 0;
    list->count = 0;
    if (clGetPlatformIDs(PLATFORMS_MAX, platforms, &count) != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; i < count && i < PLATFORMS_MAX; i++)
        add_devices(list, platforms[i]);
    return list->count > 0 ||
           fail_fatally(error, "no OpenCL device found; install pocl-opencl-icd for the CPU, or "
                               "your GPU's driver (such as nvidia-opencl-icd)");
}

static int first_of_type(const DeviceList *list, cl_device_type type)
{
    for (int i = 0; i < list->count; i++)
        if (list->items[i].type & type)
            return i;
    return -1;
}

int devices_choose(const DeviceList *list, int choice, Error *error)
{
    int gpu = first_of_type(list, CL_DEVICE_TYPE_GPU),
        cpu = first_of_type(list, CL_DEVICE_TYPE_CPU);
    if (choice == DEVICE_AUTO)
        return gpu >= 0 ? gpu : cpu >= 0 ? cpu : 0;
    if (choice == DEVICE_GPU && gpu < 0)
        error_set(error, ERROR_FATAL,
                  "no OpenCL GPU found; install its driver (such as nvidia-opencl-icd), or use "
                  "--device cpu (see --list-devices)");
    if (choice == DEVICE_CPU && cpu < 0)
        error_set(error, ERROR_FATAL, "no OpenCL CPU device found; install pocl-opencl-icd");
    if (choice >= list->count) {
        error_set(error, ERROR_FATAL, "there is no device %d; see --list-devices", choice);
        return -1;
    }
    return choice == DEVICE_GPU ? gpu : choice == DEVICE_CPU ? cpu : choice;
}

const char *device_kind(const Device *device)
{
    return device->type & CL_DEVICE_TYPE_GPU   ? "gpu"
           : device->type & CL_DEVICE_TYPE_CPU ? "cpu"
                                               : "other";
}
