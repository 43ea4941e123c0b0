/* Results in words. */
#pragma once

#include "run/report.h"

typedef struct {
    char text[2048];
} Phrase;

void phrase_add(Phrase *phrase, const char *format, ...) PRINTF_LIKE(2, 3);

/* "300 points, 100 faces" */
Phrase describe_counts(size_t points, size_t faces);
/* The depth range, and the pixels that were dropped and why. */
Phrase describe_tally(const Tally *tally);
/* `in_full` adds every number of both cameras. */
Phrase describe_rig(const Rig *rig, bool in_full);
