#include "input.h"
#include "pose/load.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Trajectory trajectory;
    Transform pose;
    Error error;
    if (trajectory_load(input_as_file(data, size), &trajectory, &error)) {
        trajectory_invert(&trajectory);
        trajectory_at(&trajectory, 1.05, 1, &pose);
    }
    trajectory_free(&trajectory);
    return 0;
}
