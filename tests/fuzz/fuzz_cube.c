#include "image/cube.h"
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ColorCube cube = {0};
    Error error;
    cube_load(input_as_file(data, size), &cube, &error);
    cube_free(&cube);
    return 0;
}
