/*
 * Planar patches by subdivision (Limberger and Oliveira, "Real-time detection of planar regions in
 * unorganized point clouds", 2015): a box of points is halved until principal component analysis
 * finds them flat. We use a k-d tree, and keep a rough box whose halves are no flatter, so that
 * patches grow with the noise.
 */
#include "level/patches.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/symmetric.h"
#include "base/vector.h"

enum { PATCH_POINTS_MIN = 16, PATCH_POINTS_MAX = 256 };
/* The variance across a patch, over that along its shorter side. */
#define FLAT 0.003
#define ROUGH 0.1
/* The variance along its shorter side, over that along its longer. A line has no normal. */
#define SLENDER 0.02

typedef struct {
    float position[3], front[3];
} Sample;

static double face_normal(const Cloud *mesh, size_t face, float corners[3][3], double normal[3])
{
    for (int k = 0; k < 3; k++)
        memcpy(corners[k], cloud_position(mesh, mesh->faces[face].corners[k]), sizeof *corners);
    triangle_normal(corners[0], corners[1], corners[2], normal);
    double area = vector_length(normal);
    return isfinite(area) ? area : 0;
}

/* Systematic sampling by area. Of many faces, a random one stands for each run of `stride`. */
static size_t sample_faces(const Cloud *mesh, Sample *samples, size_t wanted)
{
    size_t count = 0, stride = 1 + mesh->face_count / (2 * wanted);
    double total = 0, passed = 0, normal[3];
    float corners[3][3];
    for (int is_taking = 0; is_taking < 2; is_taking++) {
        uint64_t choice = 0, random = 1;
        for (size_t first = 0; first + stride <= mesh->face_count; first += stride) {
            double area = face_normal(mesh, first + random_below(&choice, stride), corners, normal);
            *(is_taking ? &passed : &total) += area;
            for (; count < wanted && ((double)count + 0.5) * total < passed * (double)wanted;
                 count++) {
                float a = (float)random_below(&random, 1024) / 1023,
                      b = (float)random_below(&random, 1024) / 1023;
                float least = fminf(a, b), most = fmaxf(a, b);
                for (int i = 0; i < 3; i++) {
                    samples[count].position[i] = corners[0][i] +
                                                 least * (corners[1][i] - corners[0][i]) +
                                                 (1 - most) * (corners[2][i] - corners[0][i]);
                    samples[count].front[i] = (float)(normal[i] / area);
                }
            }
        }
    }
    return count;
}

/* Stratified sampling, as a fixed stride would follow the columns of an image. */
static size_t sample_points(const Cloud *cloud, const double eye[3], Sample *samples, size_t wanted)
{
    size_t count = 0, all = cloud->point_count;
    bool has_normals = cloud->normals || cloud_type(cloud, ATTRIBUTE_NORMAL);
    uint64_t random = 0;
    wanted = wanted < all ? wanted : all;
    for (size_t i = 0; i < wanted; i++) {
        size_t first = i * all / wanted, end = (i + 1) * all / wanted;
        Point point = cloud_point(cloud, first + random_below(&random, end - first));
        for (int k = 0; k < 3; k++) {
            samples[count].position[k] = point.position[k];
            samples[count].front[k] =
                has_normals || !eye ? point.normal[k] : (float)(eye[k] - point.position[k]);
        }
        count += isfinite(point.position[0] + point.position[1] + point.position[2]) != 0;
    }
    return count;
}

/* Returns the patch's roughness, as for FLAT. */
static double fit_patch(const Sample *samples, size_t count, Patch *patch)
{
    *patch = (Patch){.weight = (double)count};
    double front[3] = {0};
    for (const Sample *sample = samples; sample < samples + count; sample++) {
        for (int i = 0; i < 3; i++) {
            patch->position[i] += sample->position[i] / patch->weight;
            front[i] += sample->front[i];
        }
    }
    Symmetric scatter = {0};
    for (const Sample *sample = samples; sample < samples + count; sample++)
        for (int i = 0; i < 3; i++)
            for (int k = 0; k < 3; k++)
                scatter.m[i][k] += (sample->position[i] - patch->position[i]) *
                                   (sample->position[k] - patch->position[k]);
    Spectrum axes = spectrum_of(scatter, 3);
    for (int i = 0; i < 3; i++)
        patch->normal[i] = axes.vectors[0][i] * (vector_dot(axes.vectors[0], front) < 0 ? -1 : 1);
    patch->spread = axes.values[1] / patch->weight;
    return axes.values[1] > SLENDER * axes.values[2] ? axes.values[0] / axes.values[1] : INFINITY;
}

/* Halves the longest side of the samples' box. Returns how many lie in the first half. */
static size_t halve(Sample *samples, size_t count)
{
    float longest = -1, middle = 0;
    int axis = 0;
    for (int k = 0; k < 3; k++) {
        float least = INFINITY, most = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            least = samples[i].position[k] < least ? samples[i].position[k] : least;
            most = samples[i].position[k] > most ? samples[i].position[k] : most;
        }
        if (most - least > longest) {
            longest = most - least;
            middle = least / 2 + most / 2;
            axis = k;
        }
    }
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        Sample held = samples[i];
        samples[i] = samples[below];
        samples[below] = held;
        below += held.position[axis] < middle;
    }
    return below;
}

/* Returns how many of the samples are in the patches that it adds. There is room for those. */
// NOLINTNEXTLINE(misc-no-recursion): a float's range ends it, within a thousand levels
static size_t cover(Patches *patches, Sample *samples, size_t count)
{
    if (count < PATCH_POINTS_MIN)
        return 0;
    Patch patch;
    double roughness = count > PATCH_POINTS_MAX ? INFINITY : fit_patch(samples, count, &patch);
    size_t before = patches->count, covered = 0;
    size_t below = roughness > FLAT && count / 3 > PATCH_POINTS_MIN ? halve(samples, count) : 0;
    if (below > 0 && below < count) {
        covered = cover(patches, samples, below);
        covered += cover(patches, samples + below, count - below);
    }
    if (roughness > ROUGH || 4 * covered > 3 * count)
        return covered;
    patches->items[before] = patch;
    patches->count = before + 1;
    return count;
}

bool patches_add(Patches *patches, const Cloud *cloud, const double eye[3], size_t count,
                 Error *error)
{
    Patch *items =
        reallocarray(patches->items, patches->count + count / PATCH_POINTS_MIN + 1, sizeof *items);
    patches->items = items ? items : patches->items;
    Sample *samples = items ? calloc(count, sizeof *samples) : NULL;
    if (!samples)
        return fail_memory(error);
    count = cloud->face_count ? sample_faces(cloud, samples, count)
                              : sample_points(cloud, eye, samples, count);
    patches->weight += (double)count;
    patches->is_two_sided |= !cloud->face_count && !eye;
    cover(patches, samples, count);
    free(samples);
    return true;
}
