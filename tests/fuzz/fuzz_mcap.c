/* MCAP files, and the ROS 2 and RealSense messages in them. */
#include "container.h"

extern const ContainerFormat mcap_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container(&mcap_format, data, size);
}
