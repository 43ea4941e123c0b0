/* --info: what a recording holds, and what a run would use of it. It does not touch the device. */
#pragma once

#include "cli/command.h"

/* A title, and beside it a text whose unprintable bytes are escaped. */
void info_print_line(const char *title, const char *text);
/* Fails only if it cannot describe the recording. A reason to refuse a run is printed instead. */
bool info_print(const Command *command, Error *error);
