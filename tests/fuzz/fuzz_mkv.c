/* Matroska files. */
#include "container.h"

extern const ContainerFormat mkv_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container(&mkv_format, data, size);
}
