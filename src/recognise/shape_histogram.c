/*
 * A histogram of how pairs of surfels stand to each other, after Wahl, Hillenbrand and Hirzinger
 * 2003, "Surflet-pair-relation histograms". The bins of distance are octaves that wrap round, so
 * they suit a scene of any size.
 */
#include "recognise/shape_histogram.h"

#include <math.h>

enum { PARTNERS = 24, DISTANCE_BINS = 8, ANGLE_BINS = 4 };

static int angle_bin(float cosine)
{
    return (cosine > -0.4F) + (cosine > 0.3F) + (cosine > 0.85F);
}

ShapeHistogram shape_histogram_of(const Outline *outline)
{
    ShapeHistogram histogram = {0};
    int pairs = outline->clutter_count * PARTNERS;
    for (int pair = 0; pair < pairs; pair++) {
        int own = pair / PARTNERS,
            other = (own + 1 + pair % PARTNERS * outline->count / PARTNERS) % outline->count;
        float square = 1e-12F, cosine = 0, height = 0;
        for (int axis = 0; axis < 3; axis++) {
            float step = outline->places[axis][other] - outline->places[axis][own];
            square += step * step;
            height += step * outline->normals[axis][other];
            cosine += outline->normals[axis][own] * outline->normals[axis][other];
        }
        unsigned distance = (unsigned)ilogbf(square) % DISTANCE_BINS;
        int angles = angle_bin(cosine) * ANGLE_BINS + angle_bin(height / sqrtf(square));
        histogram.bins[distance * ANGLE_BINS * ANGLE_BINS + (unsigned)angles] += 1 / (float)pairs;
    }
    for (int i = 0; i < SHAPE_BINS; i++)
        histogram.bins[i] = sqrtf(histogram.bins[i]);
    return histogram;
}

float shape_histogram_likeness(const ShapeHistogram *a, const ShapeHistogram *b)
{
    float product = 0;
    for (int i = 0; i < SHAPE_BINS; i++)
        product += a->bins[i] * b->bins[i];
    return product;
}
