/* What the fuzz targets for containers share. */
#pragma once

#include "container/format.h"
#include "input.h"

/* Reads the input as a run and --info would, if it has this format. Returns libFuzzer's verdict. */
int fuzz_container(const ContainerFormat *format, const uint8_t *data, size_t size);
