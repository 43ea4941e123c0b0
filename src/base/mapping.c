#include "base/mapping.h"

#include <sys/mman.h>

void *mapping_cover(Mapping *mapping, int file, off_t start, size_t size, bool writable,
                    Error *error)
{
    if (mapping->size >= size)
        return mapping->data;
    mapping_free(mapping);
    int access = PROT_READ | (writable ? PROT_WRITE : 0);
    void *data = mmap(NULL, size, access, MAP_SHARED | MAP_POPULATE, file, start);
    if (data != MAP_FAILED || fail_memory(error))
        *mapping = (Mapping){data, size};
    return mapping->data;
}

void mapping_free(Mapping *mapping)
{
    if (mapping->data)
        munmap(mapping->data, mapping->size);
    *mapping = (Mapping){0};
}
