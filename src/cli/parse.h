/* Reads and checks the command line, and loads the files that its options name. */
#pragma once

#include "cli/command.h"

/* `argv` ends with NULL, as main's does. Call command_free whatever the result. */
bool command_parse(Command *command, int argc, char **argv, Error *error);
/* For a phone's own poses: has them refined, if they are for one scene and the options allow it. */
void command_refine_by_default(Command *command);
void command_free(Command *command);
/* For frames that have no poses: acts as if --track were given. False unless a scene is asked for
 * that allows it. */
bool command_track_instead(Command *command);
