/* The header of a file that an output would replace, or that comes down a pipe. */
#include "cloud/inspect.h"
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = input_as_file(data, size);
    CloudFile file;
    if (cloud_inspect(path, &file))
        cloud_is_complete(path, &file);
    return 0;
}
