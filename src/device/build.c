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
} BuildInputs;

static bool add_files(BuildInputs *inputs, const char *names, Error *error)
{
    for (size_t length; (length = strcspn(names, " ")); names += length + (names[length] == ' ')) {
        const KernelSource *source = kernel_sources;
        while (source->name && (strncmp(source->name, names, length) != 0 || source->name[length]))
            source++;
        if (!source->name || inputs->count == FILES_MAX)
            return fail_fatally(error, "the kernels '%s' are not in this build; build again",
                                names);
        inputs->texts[inputs->count++] = source->text;
        inputs->key = hash_text(inputs->key, source->text);
    }
    return true;
}

static bool gather_inputs(const DeviceContext *context, const ProgramSpec *spec,
                          BuildInputs *inputs, Error *error)
{
    *inputs = (BuildInputs){0};
    snprintf(inputs->options, sizeof inputs->options, "-cl-std=CL1.2 -DPIXEL_GROUP_SIZE=%zu %s%s",
             spec->pixel_group ? spec->pixel_group : context->pixel_group,
             context->exact_division ? "-cl-fp32-correctly-rounded-divide-sqrt " : "",
             spec->options);
    const Device *device = &context->device;
    const char *facts[] = {inputs->options, device->platform_name, device->name, device->driver};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        inputs->key = hash_text(inputs->key, facts[i]);
    return add_files(inputs, "common/params common/steps", error) &&
           add_files(inputs, spec->files, error);
}

static cl_program load_cached(const DeviceContext *context, const BuildInputs *inputs)
{
    Bytes binary = {0};
    cl_program program = NULL;
    if (program_cache_load(inputs->key, &binary)) {
        const unsigned char *data = binary.data;
        program = clCreateProgramWithBinary(context->handle, 1, &context->device.id, &binary.size,
                                            &data, NULL, NULL);
    }
    if (program && clBuildProgram(program, 1, &context->device.id, inputs->options, NULL, NULL)) {
        clReleaseProgram(program);
        program = NULL;
    }
    bytes_free(&binary);
    return program;
}

static void save_cached(const DeviceContext *context, const BuildInputs *inputs, cl_program program)
{
    size_t size = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || size == 0)
        return;
    uint8_t *binary = calloc(size, 1);
    if (binary && !clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
        program_cache_save(inputs->key, binary, size, context->temp_files);
    free(binary);
}

static void explain_failure(const DeviceContext *context, const ProgramSpec *spec,
                            cl_program program, Error *error)
{
    char log[1 << 16];
    if (context->device.drawback)
        error_set(error, ERROR_FATAL, "%s cannot compile the kernels: %s; try another --device",
                  context->device.name, context->device.drawback);
    else if (!clGetProgramBuildInfo(program, context->device.id, CL_PROGRAM_BUILD_LOG, sizeof log,
                                    log, NULL))
        error_set(error, ERROR_FATAL,
                  "%s cannot compile the kernels '%s' (%.1000s); try another --device",
                  context->device.name, spec->files, log);
}

bool build_is_cached(const DeviceContext *context, const ProgramSpec *spec)
{
    Error ignored;
    BuildInputs inputs;
    Bytes binary = {0};
    bool found =
        gather_inputs(context, spec, &inputs, &ignored) && program_cache_load(inputs.key, &binary);
    bytes_free(&binary);
    return found;
}

cl_program build_program(const DeviceContext *context, const ProgramSpec *spec, Error *error)
{
    BuildInputs inputs;
    if (!gather_inputs(context, spec, &inputs, error))
        return NULL;
    cl_program program = load_cached(context, &inputs);
    if (program)
        return program;

    cl_int status;
    program = clCreateProgramWithSource(context->handle, inputs.count, inputs.texts, NULL, &status);
    if (!cl_check(status, "read the kernels", error))
        return NULL;
    status = clBuildProgram(program, 1, &context->device.id, inputs.options, NULL, NULL);
    if (!cl_check(status, "compile the kernels", error)) {
        explain_failure(context, spec, program, error);
        clReleaseProgram(program);
        return NULL;
    }
    save_cached(context, &inputs, program);
    return program;
}
