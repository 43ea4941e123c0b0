/* Options that make no sense together, and those that are seldom meant together. */
#pragma once

#include "cli/command.h"

/* The message for the first conflict, or NULL. */
const char *conflicts_find(const Command *command);
/* The same for the options that say how depth is stored, which --info needs too. */
const char *conflicts_find_in_encoding(const Command *command);
/* Adds to command->notes. */
void conflicts_warn(Command *command);
