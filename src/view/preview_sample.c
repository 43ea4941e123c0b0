#include "view/preview_sample.h"

#include <math.h>
#include <stdlib.h>

/* About two points per pixel of the preview, so that about one is left after a halving. */
enum { POINTS_MAX = 1500000 };
/* The view is fitted to this many points: chosen to be quick to sort, yet leave 50 in each tail. */
enum { FRAMING_POINTS = 20000 };
/*
 * Chosen for looks. At each end of an axis, 1 point in TAIL_ONE_IN is always left out of the fit,
 * and up to 1 in OUTLIER_ONE_IN if they lie far out. TAIL_ONE_IN must be the larger.
 */
enum { TAIL_ONE_IN = 400, OUTLIER_ONE_IN = 10 };
/*
 * Density is counted in squares of SPACING_CELL pixels: chosen to hold several points, yet mostly
 * one surface. The square a third of the way up from the sparsest sets the spacing: below the
 * median so that far surfaces have no holes, but above the partly covered squares at outlines.
 */
enum { SPACING_CELL = 16, SPARSE_ONE_IN = 3 };

/* Chosen for looks: the grey for uncoloured clouds, the view angles and the blank border. */
enum { PLAIN_GREY = 205 };
#define YAW (-30 * M_PI / 180)
#define PITCH (22 * M_PI / 180)
#define MARGIN 0.04
/* Any tiny value will do: it avoids dividing by zero if all points coincide. */
#define METRES_PER_PIXEL_MIN 1e-9

/* Hashes the number: half of all numbers get rank 0, a quarter rank 1, and so on. */
static uint8_t rank_of(uint64_t number)
{
    number = (number + 1) * 0x9E3779B97F4A7C15U;
    number = (number ^ number >> 31) * 0xD6E8FEB86659FD93U;
    return (uint8_t)__builtin_clzll(number | 1);
}

static void halve(PreviewSample *sample)
{
    size_t kept = 0;
    sample->halvings++;
    for (size_t i = 0; i < sample->count; i++)
        if (sample->points[i].rank >= sample->halvings)
            sample->points[kept++] = sample->points[i];
    sample->count = kept;
}

bool sample_add(PreviewSample *sample, const Cloud *cloud, Error *error)
{
    if (!sample->points)
        sample->points = calloc(POINTS_MAX, sizeof *sample->points);
    if (!sample->points)
        return fail_memory(error);
    for (size_t i = 0; i < cloud->point_count; i++) {
        while (sample->count == POINTS_MAX)
            halve(sample);
        Splat kept = {.color = {PLAIN_GREY, PLAIN_GREY, PLAIN_GREY},
                      .rank = rank_of(sample->seen++)};
        if (kept.rank < sample->halvings)
            continue;
        Point point = cloud_point(cloud, i);
        memcpy(kept.position, point.position, sizeof kept.position);
        memcpy(kept.normal, point.normal, sizeof kept.normal);
        if (cloud_type(cloud, ATTRIBUTE_COLOR))
            memcpy(kept.color, point.color, sizeof kept.color);
        if (isfinite(point.position[0] + point.position[1] + point.position[2]))
            sample->points[sample->count++] = kept;
    }
    return true;
}

static int compare_floats(const void *first, const void *second)
{
    float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

/* The range of the points along an axis, without outliers. `values` is scratch space. */
static void find_span(const PreviewSample *sample, int axis, float *values, double span[2])
{
    size_t count = sample->count < FRAMING_POINTS ? sample->count : FRAMING_POINTS;
    for (size_t i = 0; i < count; i++)
        values[i] = sample->points[i * sample->count / count].position[axis];
    qsort(values, count, sizeof *values, compare_floats);

    size_t first = count / TAIL_ONE_IN, last = count - 1 - first;
    float low = values[count / OUTLIER_ONE_IN], high = values[count - 1 - count / OUTLIER_ONE_IN],
          bulk = high - low;
    while (values[first] < low - bulk)
        first++;
    while (values[last] > high + bulk)
        last--;
    span[0] = values[first];
    span[1] = values[last];
}

bool sample_project(PreviewSample *sample, const Transform *upright, int width, int height,
                    Error *error)
{
    if (sample->count == 0)
        return true;
    Transform yaw = {{{cos(YAW), 0, sin(YAW), 0}, {0, 1, 0, 0}, {-sin(YAW), 0, cos(YAW), 0}}};
    /* This also flips y to point down and z to point away, as in an image. */
    Transform pitch = {
        {{1, 0, 0, 0}, {0, -cos(PITCH), sin(PITCH), 0}, {0, -sin(PITCH), -cos(PITCH), 0}}};
    Transform turned = transform_compose(&yaw, upright), view = transform_compose(&pitch, &turned);
    for (Splat *point = sample->points; point < sample->points + sample->count; point++) {
        transform_apply(&view, point->position, 1, point->position);
        transform_apply(&view, point->normal, 0, point->normal);
    }

    double spans[3][2];
    float *values = malloc(FRAMING_POINTS * sizeof *values);
    if (!values)
        return fail_memory(error);
    for (int axis = 0; axis < 3; axis++)
        find_span(sample, axis, values, spans[axis]);
    free(values);

    double metres_per_pixel =
        fmax((spans[0][1] - spans[0][0]) / width, (spans[1][1] - spans[1][0]) / height);
    double scale = (1 - 2 * MARGIN) / fmax(metres_per_pixel, METRES_PER_PIXEL_MIN);
    const double middle[3] = {width / 2.0, height / 2.0, 0};
    for (Splat *point = sample->points; point < sample->points + sample->count; point++)
        for (int i = 0; i < 3; i++)
            point->position[i] =
                (float)((point->position[i] - (spans[i][0] + spans[i][1]) / 2) * scale + middle[i]);
    return true;
}

bool sample_spacing(const PreviewSample *sample, int width, int height, float *spacing,
                    Error *error)
{
    size_t columns = (size_t)width / SPACING_CELL + 1, rows = (size_t)height / SPACING_CELL + 1;
    float *counts = calloc(columns * rows, sizeof *counts);
    if (!counts)
        return fail_memory(error);
    for (size_t i = 0; i < sample->count; i++) {
        const float *p = sample->points[i].position;
        if (p[0] >= 0 && p[0] < (float)width && p[1] >= 0 && p[1] < (float)height)
            counts[(size_t)p[1] / SPACING_CELL * columns + (size_t)p[0] / SPACING_CELL]++;
    }
    qsort(counts, columns * rows, sizeof *counts, compare_floats);
    size_t empty = 0;
    while (empty + 1 < columns * rows && counts[empty] == 0)
        empty++;
    *spacing =
        SPACING_CELL / sqrtf(fmaxf(counts[empty + (columns * rows - empty) / SPARSE_ONE_IN], 1));
    free(counts);
    return true;
}

void sample_free(PreviewSample *sample)
{
    free(sample->points);
    *sample = (PreviewSample){0};
}
