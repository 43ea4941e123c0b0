#include "device/build.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "device/kernel_sources.h"
#include "device/program_cache.h"

enum { FILES_MAX = 8 };

typedef struct {
    const char *texts[FILES_MAX];
    cl_uint count;
    char options[sizeof((ProgramSpec *)0)->options + 96];
    uint64_t key;
} Recipe;

static bool add_files(Recipe *recipe, const char *names, Error *error)
{
    for (size_t length; (length = strcspn(names, " ")); names += length + (names[length] == ' ')) {
        const KernelSource *source = kernel_sources;
        while (source->name && (strncmp(source->name, names, length) != 0 || source->name[length]))
            source++;
        if (!source->name || recipe->count == FILES_MAX)
            return fail_fatally(error, "the kernels '%s' are not in this build; build again",
                                names);
        recipe->texts[recipe->count++] = source->text;
        recipe->key = hash_text(recipe->key, source->text);
    }
    return true;
}

static bool make_recipe(const Engine *engine, const ProgramSpec *spec, Recipe *recipe, Error *error)
{
    *recipe = (Recipe){0};
    snprintf(recipe->options, sizeof recipe->options, "-cl-std=CL1.2 -DPIXEL_GROUP_SIZE=%zu %s%s",
             spec->pixel_group ? spec->pixel_group : engine->pixel_group,
             engine->exact_division ? "-cl-fp32-correctly-rounded-divide-sqrt " : "",
             spec->options);
    const Device *device = &engine->device;
    const char *facts[] = {recipe->options, device->platform_name, device->name, device->driver};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        recipe->key = hash_text(recipe->key, facts[i]);
    return add_files(recipe, "common/params common/steps", error) &&
           add_files(recipe, spec->files, error);
}

static cl_program load_cached(const Engine *engine, const Recipe *recipe)
{
    Bytes binary = {0};
    cl_program program = NULL;
    if (program_cache_load(recipe->key, &binary)) {
        const unsigned char *data = binary.data;
        program = clCreateProgramWithBinary(engine->context, 1, &engine->device.id, &binary.size,
                                            &data, NULL, NULL);
    }
    if (program && clBuildProgram(program, 1, &engine->device.id, recipe->options, NULL, NULL)) {
        clReleaseProgram(program);
        program = NULL;
    }
    bytes_free(&binary);
    return program;
}

static void save_cached(const Engine *engine, const Recipe *recipe, cl_program program)
{
    size_t size = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || size == 0)
        return;
    uint8_t *binary = calloc(size, 1);
    if (binary && !clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
        program_cache_save(recipe->key, binary, size, engine->litter);
    free(binary);
}

static void explain_failure(const Engine *engine, const ProgramSpec *spec, cl_program program,
                            Error *error)
{
    char log[1 << 16];
    if (engine->device.drawback)
        error_set(error, ERROR_FATAL, "%s cannot compile the kernels: %s; try another --device",
                  engine->device.name, engine->device.drawback);
    else if (!clGetProgramBuildInfo(program, engine->device.id, CL_PROGRAM_BUILD_LOG, sizeof log,
                                    log, NULL))
        error_set(error, ERROR_FATAL,
                  "%s cannot compile the kernels '%s' (%.1000s); try another --device",
                  engine->device.name, spec->files, log);
}

bool build_is_cached(const Engine *engine, const ProgramSpec *spec)
{
    Error ignored;
    Recipe recipe;
    Bytes binary = {0};
    bool found =
        make_recipe(engine, spec, &recipe, &ignored) && program_cache_load(recipe.key, &binary);
    bytes_free(&binary);
    return found;
}

cl_program build_program(const Engine *engine, const ProgramSpec *spec, Error *error)
{
    Recipe recipe;
    if (!make_recipe(engine, spec, &recipe, error))
        return NULL;
    cl_program program = load_cached(engine, &recipe);
    if (program)
        return program;

    cl_int status;
    program = clCreateProgramWithSource(engine->context, recipe.count, recipe.texts, NULL, &status);
    if (!cl_check(status, "read the kernels", error))
        return NULL;
    status = clBuildProgram(program, 1, &engine->device.id, recipe.options, NULL, NULL);
    if (!cl_check(status, "compile the kernels", error)) {
        explain_failure(engine, spec, program, error);
        clReleaseProgram(program);
        return NULL;
    }
    save_cached(engine, &recipe, program);
    return program;
}
