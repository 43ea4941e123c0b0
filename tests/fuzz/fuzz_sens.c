/* ScanNet's .sens files. */
#include "container.h"

extern const ContainerFormat sens_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container(&sens_format, data, size);
}
