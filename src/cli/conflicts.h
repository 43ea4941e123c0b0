/* Options that make no sense together, and those that are seldom meant together. */
#pragma once

#include "cli/command.h"

/* The message for the first conflict, or NULL. */
const char *conflicts_find(const Command *command);
/* Adds to command->notes. */
void conflicts_warn(Command *command);
