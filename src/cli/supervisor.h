/*
 * Under a limit on memory or file size, OpenCL drivers abort or exit instead of returning an error,
 * and they bring their own signal handlers. So the work is then done in a child process, whose
 * parent stays behind to clean up and say what happened. Without such a limit there is one process.
 */
#pragma once

#include "base/temp_files.h"

/*
 * Call it before any other thread runs. It is true in the process that is to do the work. The
 * parent exits as the child did, or returns false if a driver ended the child.
 */
bool supervisor_start(TempFiles *temp_files, Error *error);
/* Tells the parent, if there is one, that the exit to come is our own. */
void supervisor_finish(const TempFiles *temp_files);

/* Adds the limits that are in force, if any, to the message. */
void supervisor_name_limits(Error *error);
