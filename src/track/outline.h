/* Divides a view into its shell and its clutter, and sums it up in a few hundred surfels. */
#pragma once

#include "track/pyramid.h"

/* Working memory. Empty when zeroed. */
typedef struct {
    DeviceBuffer surfels;
    Bytes kept;
} OutlineScratch;

/*
 * Returns the view's median depth, or 0 if it shows no smooth surface. It waits for the device, and
 * failures stay in the queue.
 */
double outline_take(const Pyramid *view, DeviceQueue *queue, OutlineScratch *scratch, Shell *shell,
                    Outline *outline);
void outline_scratch_free(OutlineScratch *scratch);
