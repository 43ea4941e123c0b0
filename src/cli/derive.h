/* What the options and operands imply: the product, its format, and each step's settings. */
#pragma once

#include "cli/command.h"

/* Completes a command that has been read, and refuses one that contradicts itself. */
bool command_derive(Command *command, Error *error);
/* For a phone's own poses: has them refined, if they are for one scene and the options allow it. */
void command_refine_by_default(Command *command);
/* For frames that have no poses: acts as if --track were given. False unless a scene is asked for
 * that allows it. */
bool command_track_instead(Command *command);
