/* --keep-warm: finds, starts and ends the process that keeps a device open between calls. */
#pragma once

#include "cli/command.h"
#include "device/client.h"

/*
 * Opens `client`, and starts the process first if there is none. If that fails, `client` stays
 * closed and the command gets a warning. Call it before any thread starts and before
 * drivers_prepare. In the new process it does not return.
 */
void keep_warm_connect(DeviceClient *client, Command *command);

/* Ends all such processes of this user, of any build. Calls under way get a moment to finish. */
void keep_warm_end(void);
