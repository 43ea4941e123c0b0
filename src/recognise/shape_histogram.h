/* Sums up a view's shape in a few numbers that no motion changes, to find views that are alike. */
#pragma once

#include "track/state.h"

enum { SHAPE_BINS = 128 };

/* Of unit length, so the product of two is 1 if they are the same. */
typedef struct {
    float bins[SHAPE_BINS];
} ShapeHistogram;

ShapeHistogram shape_histogram_of(const Outline *outline);
float shape_histogram_likeness(const ShapeHistogram *a, const ShapeHistogram *b);
