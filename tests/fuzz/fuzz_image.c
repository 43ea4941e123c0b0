/* Every image format but EXR. Only our own code and stb_image guide the search. */
#include "check.h"
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_image_file((ByteView){data, size});
    return 0;
}
