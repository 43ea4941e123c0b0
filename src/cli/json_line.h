/* --json: a line for each frame, on standard output. */
#pragma once

#include "run/report.h"

/* `reason` says why the frame gave no cloud, or is NULL. */
bool json_line_print(const FrameReport *report, const char *reason, Error *error);
