/* Messages on standard error. Unprintable bytes, as in file names, are escaped. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* Call it before any other thread runs. */
void messages_prepare(void);

/* Prints "rgbd2ply: " and one line. */
void log_line(const char *format, ...) PRINTF_LIKE(1, 2);

/* Writes `bytes`, with \xHH for invalid UTF-8 and, unless `keep_controls`, control characters. */
void put_as_text(FILE *stream, const char *bytes, bool keep_controls);

/* Fails if anything printed to standard output was lost. */
bool flush_standard_output(Error *error);
