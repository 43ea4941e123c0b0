/* Finds and describes a frame's colour features. See cl/recognise/corners.cl and describe.cl. */
#pragma once

#include "recognise/layout.h"
#include "track/tracker.h"

/* Working memory. Empty when zeroed. */
typedef struct {
    DeviceBuffer levels, strengths, corners, uploaded, described;
    Bytes chosen;
} FeatureScratch;

/* The kernels of this folder. */
extern const ProgramSpec recognising_program;

/*
 * If `takes_all_color`, the pixels that have no depth have a true colour too. It waits for the
 * device, and failures stay in the queue.
 */
void features_find(Features *features, const TrackerInput *input, bool takes_all_color,
                   FeatureScratch *scratch);
void feature_scratch_free(FeatureScratch *scratch);
