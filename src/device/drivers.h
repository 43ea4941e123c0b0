/* What OpenCL drivers need from their surroundings: environment variables and a scratch folder. */
#pragma once

#include "base/temp_files.h"

/*
 * Call it before any other thread runs and before OpenCL does. The caller discards `scratch` when
 * it is done with OpenCL. The scratch folders of runs that were killed are removed here.
 */
void drivers_prepare(TempFiles *temp_files, TempFile *scratch);
/* Gives PATH back as the user had it, for the viewer. No kernel may be built afterwards. */
void drivers_restore_path(void);
