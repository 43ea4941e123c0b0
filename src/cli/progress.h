/* A bar with the rate and the time left, on standard error. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A zeroed one draws nothing. */
typedef struct {
    const char *label; /* static; it stands before the bar */
    bool enabled, is_drawn;
    bool counts_frames; /* else steps of unequal length, which have no rate */
    size_t done, total; /* the total is 0 if unknown */
    double start, last_drawn;
} Progress;

/* It is enabled only on a terminal. */
Progress progress_begin(const char *label, size_t total, bool counts_frames);
void progress_advance(Progress *progress);
/* Clears the bar so that a message can be printed. */
void progress_erase(Progress *progress);
