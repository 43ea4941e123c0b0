/* An even, bounded sample of a cloud of any size, and the view from which to draw it. */
#pragma once

#include "base/memory.h"
#include "base/transform.h"
#include "cloud/cloud.h"

enum { PREVIEW_WIDTH = 1024, PREVIEW_HEIGHT = 768 };

typedef struct {
    float position[3], normal[3];
    uint8_t color[3];
    uint8_t rank; /* how many halvings of the sample this point survives */
} Splat;

/* Empty when zeroed. It owns its points. */
typedef struct {
    Splat *points;
    size_t count;
    uint64_t seen;
    int halvings;
} PreviewSample;

bool sample_add(PreviewSample *sample, const Cloud *cloud, Error *error);

/*
 * Transforms the points, in place, into a picture of the given size: x and y in pixels, z away from
 * the viewer in the same unit. `upright` maps them to axes with y up and z toward the first camera.
 */
bool sample_project(PreviewSample *sample, const Transform *upright, int width, int height,
                    Error *error);
/* The typical distance in pixels between neighbouring points. Call it after sample_project. */
bool sample_spacing(const PreviewSample *sample, int width, int height, float *spacing,
                    Error *error);

void sample_free(PreviewSample *sample);
