/* --info: what a recording holds, and what a run would use of it. It does not touch the device. */
#pragma once

#include "cli/command.h"

/* It fails only if nothing can be told. Why a run would be refused is a part of the description. */
bool info_print(const Command *command, Error *error);
