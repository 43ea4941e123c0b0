/* ROS 1 bags, and the messages in them. */
#include "container.h"

extern const ContainerFormat bag_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container(&bag_format, data, size);
}
