/* What OpenCL drivers need from their surroundings: environment variables and a scratch folder. */
#pragma once

#include "base/temp_files.h"

/*
 * Call it before starting any thread and before any OpenCL call. The caller removes `scratch` when
 * it is done with OpenCL. This also removes scratch folders left by runs that were killed.
 */
void drivers_prepare(TempFiles *temp_files, TempFile *scratch);
/* How many drivers the OpenCL loader has been told of, whether or not they load. */
int drivers_count_registered(void);
/* Makes the scratch folder again, if somebody has emptied the cache during the run. */
void drivers_restore_scratch(void);

/*
 * Hashes the settings that may change the devices on offer, or their results. Call it before
 * drivers_prepare.
 */
uint64_t drivers_settings_hash(void);
/* For a process that will leave its folder. Call it before drivers_prepare. */
void drivers_forget_relative_folders(void);
