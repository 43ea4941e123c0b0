/* An even, bounded sample of a cloud of any size. A mesh within the bound keeps its faces. */
#pragma once

#include "base/memory.h"
#include "cloud/cloud.h"
#include "view/splat.h"

/* Empty when zeroed. It owns its points, which are finite, and its faces. */
typedef struct {
    Splat *points;
    size_t count;
    Face *faces;
    size_t face_count;
    Texture texture; /* borrowed from a cloud that came whole */
    bool has_color;
    bool has_overflow; /* a point was left out for an infinite coordinate */
    uint64_t seen;
    int halvings;
} PreviewSample;

/* The cloud must have normals. */
bool sample_add(PreviewSample *sample, const Cloud *cloud, Error *error);
/* Gives each point a radius at which the discs around it leave no gap. It reorders the points. */
void sample_set_radii(PreviewSample *sample);
void sample_free(PreviewSample *sample);
