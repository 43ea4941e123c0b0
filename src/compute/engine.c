#include "compute/engine.h"

#include <stdlib.h>
#include <string.h>

#include "compute/build.h"
#include "params.h"

struct BuiltProgram {
    BuiltProgram *next;
    ProgramSpec spec;
    cl_program program;
};

static bool query(const Engine *engine, cl_device_info what, size_t size, void *value, Error *error)
{
    return cl_check(clGetDeviceInfo(engine->device.id, what, size, value, NULL),
                    "describe the device", error);
}

static bool tune(Engine *engine, Error *error)
{
    cl_bool has_images;
    cl_device_fp_config floats;
    size_t group_max, width_max, height_max;
    if (!query(engine, CL_DEVICE_IMAGE_SUPPORT, sizeof has_images, &has_images, error) ||
        !query(engine, CL_DEVICE_IMAGE2D_MAX_WIDTH, sizeof width_max, &width_max, error) ||
        !query(engine, CL_DEVICE_IMAGE2D_MAX_HEIGHT, sizeof height_max, &height_max, error) ||
        !query(engine, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group_max, &group_max, error) ||
        !query(engine, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, error))
        return false;

    /* Either style runs anywhere, which lets tests hold one against the other. */
    const char *style = getenv("RGBD2PLY_KERNEL_STYLE");
    bool as_gpu = strcmp(style && *style ? style : device_kind(&engine->device), "cpu") != 0;
    engine->shares_host_memory = !as_gpu && engine->device.type == CL_DEVICE_TYPE_CPU;
    engine->packs_in_groups = as_gpu && group_max >= PACK_GROUP_SIZE;
    if (as_gpu && has_images)
        engine->image_side_max = width_max < height_max ? width_max : height_max;
    engine->exact_division = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    return true;
}

bool engine_open(Engine *engine, int choice, bool profiling, Litter *litter, Error *error)
{
    *engine = (Engine){.profiling = profiling,
                       .litter = litter,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .gate = PTHREAD_RWLOCK_INITIALIZER};
    DeviceList list;
    int index = devices_list(&list, error) ? devices_choose(&list, choice, error) : -1;
    if (index < 0)
        return false;
    engine->device = list.items[index];

    cl_int status;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)engine->device.platform, 0};
    engine->context = clCreateContext(properties, 1, &engine->device.id, NULL, NULL, &status);
    return cl_check(status, "open the device", error) && tune(engine, error);
}

void engine_close(Engine *engine)
{
    while (engine->programs) {
        BuiltProgram *built = engine->programs;
        engine->programs = built->next;
        clReleaseProgram(built->program);
        free(built);
    }
    if (engine->context)
        clReleaseContext(engine->context);
    engine->context = NULL;
}

static cl_program find_or_build(Engine *engine, const ProgramSpec *spec, Error *error)
{
    for (const BuiltProgram *built = engine->programs; built; built = built->next)
        if (strcmp(built->spec.files, spec->files) == 0 &&
            strcmp(built->spec.options, spec->options) == 0)
            return built->program;

    BuiltProgram *built = malloc(sizeof *built);
    if (!built) {
        (void)fail_memory(error);
        return NULL;
    }
    *built = (BuiltProgram){engine->programs, *spec, build_program(engine, spec, error)};
    if (!built->program) {
        free(built);
        return NULL;
    }
    engine->programs = built;
    return built->program;
}

cl_program engine_program(Engine *engine, const ProgramSpec *spec, Error *error)
{
    pthread_mutex_lock(&engine->lock);
    cl_program program = find_or_build(engine, spec, error);
    pthread_mutex_unlock(&engine->lock);
    return program;
}

void engine_enter(Engine *engine, uint64_t shape)
{
    pthread_rwlock_rdlock(&engine->gate);
    while (engine->admitted_shape != shape) {
        pthread_rwlock_unlock(&engine->gate);
        pthread_rwlock_wrlock(&engine->gate);
        engine->admitted_shape = shape;
        pthread_rwlock_unlock(&engine->gate);
        pthread_rwlock_rdlock(&engine->gate);
    }
}

void engine_leave(Engine *engine)
{
    pthread_rwlock_unlock(&engine->gate);
}
