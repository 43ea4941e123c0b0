/* Loads the files that options name: calibrations, the transform and the colour table. */
#pragma once

#include "cli/command.h"

/* Call it once the whole command line has been checked. Warnings go to command->notes. */
bool option_files_load(Command *command, Error *error);
