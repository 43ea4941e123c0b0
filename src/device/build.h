/* Turns embedded sources into a program, by way of the cache. */
#pragma once

#include "device/context.h"

/* The caller releases the program. NULL on failure. */
cl_program build_program(const DeviceContext *context, const ProgramSpec *spec, Error *error);
/* True if this device and driver have built it before. */
bool build_is_cached(const DeviceContext *context, const ProgramSpec *spec);
