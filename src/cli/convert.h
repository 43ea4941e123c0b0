/* Connects the plan, the device, the runs and the viewer. */
#pragma once

#include "base/temp_files.h"
#include "cli/command.h"
#include "device/client.h"

/*
 * Converts, or plans, all that the command names. `warm` may be closed. `all_succeeded` becomes
 * false if frames or recordings failed; their errors are already printed.
 */
bool convert_all(const Command *command, DeviceClient *warm, TempFiles *temp_files,
                 bool *all_succeeded, Error *error);
