/* What OpenCL drivers need from their surroundings: environment variables and a scratch folder. */
#pragma once

#include "base/temp_files.h"

/*
 * Call it before starting any thread and before any OpenCL call. The caller removes `scratch` when
 * it is done with OpenCL. This also removes scratch folders left by runs that were killed.
 */
void drivers_prepare(TempFiles *temp_files, TempFile *scratch);
/* Restores the user's PATH, for the viewer. No kernel may be built afterwards. */
void drivers_restore_path(void);
