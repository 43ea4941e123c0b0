/* The OpenCL 1.2 API, and its errors by name. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "base/error.h"

/* True for CL_SUCCESS. `action` completes "OpenCL failed to ...". */
bool cl_check(cl_int status, const char *action, Error *error);
