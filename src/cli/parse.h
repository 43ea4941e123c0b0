/* Reads and checks the command line, and loads the files that its options name. */
#pragma once

#include "cli/command.h"

/* `argv` ends with NULL, as main's does. Call command_free whatever the result. */
bool command_parse(Command *command, int argc, char **argv, Error *error);
void command_free(Command *command);
