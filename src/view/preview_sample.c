/*
 * Adaptive sampling by hash: a point stays while its hash has at least `halvings` leading zeros. A
 * disc's radius follows from the density of points in its leaf of a midpoint-split k-d tree.
 */
#include "view/preview_sample.h"

#include <math.h>
#include <stdlib.h>

/* About three points per pixel of the usual preview, so that over one is left after a halving. */
enum { POINTS_MAX = 2500000 };
enum { PLAIN_GREY = 235 };

/* Spacing is measured in patches of this many points, which mostly lie on one surface. */
enum { PATCH_MAX = 32, PATCH_MIN = 8 };
/* Discs on a square grid leave no gap from 0.71 up. Randomly placed ones need more. */
#define RADIUS_PER_SPACING 1.35F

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

/* Once any point is left out, the faces are dropped and discs are drawn instead. */
static bool add_faces(PreviewSample *sample, const Cloud *cloud, Error *error)
{
    if (sample->count < sample->seen)
        sample->face_count = 0;
    if (sample->count < sample->seen || cloud->face_count == 0)
        return true;
    Face *faces =
        reallocarray(sample->faces, sample->face_count + cloud->face_count, sizeof *faces);
    if (!faces)
        return fail_memory(error);
    sample->faces = faces;
    uint32_t first = (uint32_t)(sample->count - cloud->point_count);
    for (size_t i = 0; i < cloud->face_count; i++, sample->face_count++)
        for (int k = 0; k < 3; k++)
            faces[sample->face_count].corners[k] = first + cloud->faces[i].corners[k];
    return true;
}

bool sample_add(PreviewSample *sample, const Cloud *cloud, Error *error)
{
    if (!sample->points)
        sample->points = calloc(POINTS_MAX, sizeof *sample->points);
    if (!sample->points)
        return fail_memory(error);
    sample->has_color = cloud_has_color(cloud);
    sample->texture = cloud->texture;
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
        if (sample->has_color)
            memcpy(kept.color, point.color, sizeof kept.color);
        if (isfinite(point.position[0] + point.position[1] + point.position[2]))
            sample->points[sample->count++] = kept;
        else
            sample->has_overflow |= !cloud->grid_width;
    }
    return add_faces(sample, cloud, error);
}

/* Returns the longest side of the points' box, with its axis and its middle. */
static float longest_side(const Splat *points, size_t count, int *axis, float *middle)
{
    float longest = -1;
    for (int k = 0; k < 3; k++) {
        float least = INFINITY, most = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            least = points[i].position[k] < least ? points[i].position[k] : least;
            most = points[i].position[k] > most ? points[i].position[k] : most;
        }
        if (most - least > longest) {
            longest = most - least;
            *axis = k;
            *middle = least / 2 + most / 2;
        }
    }
    return longest;
}

/* Moves the points below `middle` to the front, and returns how many they are. */
static size_t partition(Splat *points, size_t count, int axis, float middle)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        if (points[i].position[axis] < middle) {
            Splat held = points[below];
            points[below++] = points[i];
            points[i] = held;
        }
    }
    return below;
}

/* Halves the box until it holds a patch. Too few points keep the `radius` of the box around. */
// NOLINTNEXTLINE(misc-no-recursion): a float's range ends it, within a thousand levels
static void set_radii(Splat *points, size_t count, float radius)
{
    int axis = 0;
    float middle = 0, side = longest_side(points, count, &axis, &middle);
    if (count >= PATCH_MIN)
        radius = RADIUS_PER_SPACING * side / sqrtf((float)count);
    size_t below = count > PATCH_MAX ? partition(points, count, axis, middle) : 0;
    if (below > 0 && below < count) {
        set_radii(points, below, radius);
        set_radii(points + below, count - below, radius);
        return;
    }
    for (size_t i = 0; i < count; i++)
        points[i].radius = radius;
}

void sample_set_radii(PreviewSample *sample)
{
    set_radii(sample->points, sample->count, 0);
}

void sample_free(PreviewSample *sample)
{
    free(sample->points);
    free(sample->faces);
    *sample = (PreviewSample){0};
}
