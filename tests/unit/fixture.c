#include "fixture.h"

#include <stdlib.h>
#include <string.h>

#include "device/drivers.h"

static Litter litter = LITTER_INITIALIZER;
static LitterItem scratch;
static Engine engine;
static Profile profile;
static Error error;

int rig_open(void **state)
{
    const char *name = getenv("RGBD2PLY_DEVICE");
    int choice = !name                      ? DEVICE_AUTO
                 : strcmp(name, "gpu") == 0 ? DEVICE_GPU
                 : strcmp(name, "cpu") == 0 ? DEVICE_CPU
                                            : DEVICE_AUTO;
    drivers_prepare(&litter, &scratch);
    if (!engine_open(&engine, choice, false, &litter, &(Notes){0}, &error) ||
        !(*state = lane_create(&engine, &profile, &error))) {
        print_error("%s\n", error.message);
        return -1;
    }
    print_message("device: %s\n", engine.device.name);
    lane_begin(*state, 0, &error);
    return 0;
}

void rig_finish(Lane *lane)
{
    if (!lane_end(lane))
        fail_msg("%s", error.message);
    lane_begin(lane, 0, &error);
}

int rig_close(void **state)
{
    bool ok = lane_end(*state);
    lane_destroy(*state);
    engine_close(&engine);
    litter_discard(&litter, &scratch);
    return ok ? 0 : -1;
}
