#include "fixture.h"

#include <stdlib.h>
#include <string.h>

#include "device/drivers.h"

static TempFiles temp_files = TEMP_FILES_INITIALIZER;
static TempFile scratch;
static DeviceContext context;
static DeviceQueue test_queue;
static Error error;

int fixture_open(void **state)
{
    const char *name = getenv("RGBD2PLY_DEVICE");
    int choice = !name                      ? DEVICE_AUTO
                 : strcmp(name, "gpu") == 0 ? DEVICE_GPU
                 : strcmp(name, "cpu") == 0 ? DEVICE_CPU
                                            : DEVICE_AUTO;
    drivers_prepare(&temp_files, &scratch);
    if (!context_open(&context, choice, &(Notes){0}, &error) ||
        !queue_open(&test_queue, &context, NULL, &error)) {
        print_error("%s\n", error.message);
        return -1;
    }
    print_message("device: %s\n", context.device.name);
    *state = &test_queue;
    return 0;
}

void fixture_finish(DeviceQueue *queue)
{
    if (!queue_finish(queue, &error))
        fail_msg("%s", error.message);
}

int fixture_close(void **state)
{
    bool ok = queue_finish(*state, &error);
    queue_close(*state);
    context_close(&context);
    temp_remove(&temp_files, &scratch);
    return ok ? 0 : -1;
}
