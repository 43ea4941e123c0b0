/* ROS 2 databases. */
#include "container.h"

extern const ContainerFormat db3_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container(&db3_format, data, size);
}
