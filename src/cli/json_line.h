/* --json: a line for each frame, on standard output. */
#pragma once

#include <jansson.h>

#include "run/report.h"

/* A JSON string, or JSON null if `bytes` is NULL. Returns NULL if memory runs out. */
json_t *json_text(const char *bytes);
/* Prints the value on one line, and frees it. NULL means that memory ran out. */
bool json_print(json_t *line, Error *error);

/* `reason` says why the frame gave no cloud, or is NULL. */
bool json_line_print(const FrameReport *report, const char *reason, Error *error);
