/* Decides what the arguments other than options stand for: frames, recordings or saved clouds. */
#pragma once

#include "cli/command.h"

/* Fills in the source's choices, or `saved`. `operands` ends with NULL, and is borrowed. */
bool operands_read(Command *command, char **operands, Error *error);
/* For an output that holds one frame: makes the source that frame, or fails if there are more. */
bool operands_reduce_to_frame(Command *command, Error *error);
