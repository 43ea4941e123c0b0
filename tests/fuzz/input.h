/* What the fuzz targets share. Each is run by `make fuzz`. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory that holds these bytes, until the next call. */
const char *input_as_file(const uint8_t *data, size_t size);
