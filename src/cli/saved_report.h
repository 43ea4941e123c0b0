/* What is printed about saved files: --info, and the end of a run. */
#pragma once

#include "cli/command.h"
#include "run/saved.h"

/* Describes each file, or under --merge all of them together. */
bool saved_print_info(const Command *command, Error *error);
/* Prints the notes, the summary and the JSON line. `failure` is NULL if the run has finished. */
bool saved_print_result(const Command *command, const SavedRequest *run, const Error *failure,
                        Error *error);
