/* Connects the plan, the device, the runs and the viewer. */
#pragma once

#include "cli/command.h"
#include "device/client.h"

/*
 * Converts, or plans, all that the command names. `warm` may be closed. `all_succeeded` becomes
 * false if frames or recordings failed; their errors are already printed.
 */
bool convert_all(const Command *command, DeviceClient *warm, TempFiles *temp_files,
                 bool *all_succeeded, Error *error);
/* Shows the cloud on standard input. */
bool convert_view_input(const Command *command, TempFiles *temp_files, Error *error);
