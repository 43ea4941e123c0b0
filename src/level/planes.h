/* The planes across one direction of a surface, and the direction that fits them best. */
#pragma once

#include "base/transform.h"
#include "level/patches.h"

#define DEGREE (M_PI / 180)

typedef struct {
    double key, weight;
} Weighted;

/* It borrows the patches and its working memory, which has an item for each patch. */
typedef struct {
    const Patches *patches;
    double tolerance; /* how far a plane's patches may lie from it */
    Weighted *sorted;
} Surface;

enum { PLANES_MAX = 6 };

/* The largest comes first. A share is of all sampled points. */
typedef struct {
    int count;
    double heights[PLANES_MAX], shares[PLANES_MAX];
} Planes;

/* Tukey's biweight: 1 at no error, falling to 0 at the limit. */
static inline double biweight(double error, double limit)
{
    double inside = 1 - error * error / (limit * limit);
    return inside > 0 ? inside * inside : 0;
}

/* The tolerance goes with the scene's size, so a dish is treated as a hall is. */
Surface surface_of(const Patches *patches, Weighted *memory);
/* The planes that face along this unit vector. */
Planes planes_find(const Surface *surface, const double direction[3]);
/* How much the patch counts as a part of such a plane, from 0 to 1. */
double planes_membership(const Surface *surface, const Patch *patch, const double direction[3],
                         double height);
/* Turns a direction that is within a few degrees of up onto it. */
void planes_fit_up(const Surface *surface, double up[3]);
/*
 * The rows of `axes` are x, y and up. Turns them by at most some 45 degrees onto the main walls, if
 * there are any. Those also correct the up, unless it is kept.
 */
void planes_fit_walls(const Surface *surface, Transform *axes, bool keeps_up);
