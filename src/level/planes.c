/*
 * Parallel planes are the modes of the patches' heights. Their common normal is the least
 * eigenvector of the sum of their scatter matrices, by iteratively reweighted least squares. The
 * heading is the mode of the walls' azimuths modulo 90 degrees, as in a Manhattan world (Coughlan
 * and Yuille, ICCV 1999), and all three axes are then fitted to their planes together.
 */
#include "level/planes.h"

#include <stdlib.h>

#include "base/symmetric.h"
#include "base/vector.h"

/* Of the median distance from the scene's centre: some 4 cm in a room. */
#define TOLERANCE_PER_RADIUS 0.025
/* As sines: how far a patch of rough ground may lean, and one that counts as level or plumb. */
#define ROUGH_LEAN 0.4
#define TRUE_LEAN 0.15
/* Less surface than this along x and y is no wall, nor is less than twice what chance gives. */
#define WALL_SHARE_MIN 0.02
/* A fit ends with a step this small. */
#define SETTLED (0.02 * DEGREE)
enum { FIT_STEPS = 6, UP_STEPS_MAX = 24, AZIMUTHS = 45 };

static int compare_keys(const void *first, const void *second)
{
    const Weighted *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->weight > b->weight) - (a->weight < b->weight);
}

Surface surface_of(const Patches *patches, Weighted *memory)
{
    Surface surface = {.patches = patches, .sorted = memory};
    double centre[3] = {0}, weight = 0;
    for (const Patch *patch = patches->items; patch < patches_end(patches); patch++) {
        weight += patch->weight;
        for (int i = 0; i < 3; i++)
            centre[i] += (patch->position[i] - centre[i]) * patch->weight / weight;
    }
    for (size_t i = 0; i < patches->count; i++) {
        const Patch *patch = &patches->items[i];
        const double *p = patch->position;
        double offset[] = {p[0] - centre[0], p[1] - centre[1], p[2] - centre[2]};
        memory[i] = (Weighted){sqrt(vector_dot(offset, offset) + patch->spread), patch->weight};
    }
    qsort(memory, patches->count, sizeof *memory, compare_keys);
    for (size_t i = 0; i < patches->count && weight > 0; i++) {
        surface.tolerance = TOLERANCE_PER_RADIUS * memory[i].key;
        weight -= 2 * memory[i].weight;
    }
    return surface;
}

static double facing(const Surface *surface, const Patch *patch, const double direction[3])
{
    double cosine = vector_dot(patch->normal, direction);
    if (cosine < 0 && !surface->patches->is_two_sided)
        return 0;
    return fmax(1 - (1 - cosine * cosine) / (ROUGH_LEAN * ROUGH_LEAN), 0);
}

double planes_membership(const Surface *surface, const Patch *patch, const double direction[3],
                         double height)
{
    double near = biweight(vector_dot(patch->position, direction) - height, 2 * surface->tolerance);
    return near > 0 ? near * facing(surface, patch, direction) : 0;
}

/* Mean shift, with a kernel that narrows so that a rug does not lift the floor. */
static double climb(const Weighted *items, size_t count, double height, double tolerance)
{
    for (int step = 0; step < FIT_STEPS; step++) {
        double sum = 0, weight = 0, limit = tolerance * (2 - 1.5 * step / (FIT_STEPS - 1));
        for (size_t i = 0; i < count; i++) {
            double own = items[i].weight * biweight(items[i].key - height, limit);
            sum += own * (items[i].key - height);
            weight += own;
        }
        height += weight > 0 ? sum / weight : 0;
    }
    return height;
}

Planes planes_find(const Surface *surface, const double direction[3])
{
    Planes planes = {0};
    Weighted *items = surface->sorted;
    size_t count = 0;
    for (const Patch *patch = surface->patches->items; patch < patches_end(surface->patches);
         patch++) {
        items[count] = (Weighted){vector_dot(patch->position, direction),
                                  patch->weight * facing(surface, patch, direction)};
        count += items[count].weight > 0;
    }
    qsort(items, count, sizeof *items, compare_keys);
    for (; planes.count < PLANES_MAX && count > 0; planes.count++) {
        size_t from = 0, to = 0, kept = 0;
        double most = 0, weight = 0;
        for (size_t first = 0, last = 0; last < count; last++) {
            for (weight += items[last].weight;
                 items[last].key - items[first].key > 2 * surface->tolerance; first++)
                weight -= items[first].weight;
            if (weight > most) {
                most = weight;
                from = first;
                to = last + 1;
            }
        }
        double height =
            climb(items + from, to - from, items[(from + to) / 2].key, surface->tolerance);
        planes.heights[planes.count] = height;
        planes.shares[planes.count] = most / surface->patches->weight;
        for (size_t i = 0; i < count; i++)
            if (fabs(items[i].key - height) > 2 * surface->tolerance)
                items[kept++] = items[i];
        count = kept;
    }
    return planes;
}

static void add_outer_product(Symmetric *sum, const double vector[3], double weight)
{
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
            sum->m[i][k] += weight * vector[i] * vector[k];
}

/* Adds the scatter of each plane's patches about their own mean. */
static void add_planes(Symmetric *scatter, const Surface *surface, const double direction[3])
{
    Planes planes = planes_find(surface, direction);
    for (int plane = 0; plane < planes.count; plane++) {
        double mean[3] = {0}, total = 0;
        for (const Patch *patch = surface->patches->items; patch < patches_end(surface->patches);
             patch++) {
            double offset[3], weight = patch->weight * planes_membership(surface, patch, direction,
                                                                         planes.heights[plane]);
            if (weight == 0)
                continue;
            total += weight;
            for (int i = 0; i < 3; i++) {
                offset[i] = patch->position[i] - mean[i];
                mean[i] += offset[i] * weight / total;
            }
            add_outer_product(scatter, offset, weight * (1 - weight / total));
        }
    }
}

/* Adds the scatter within each patch that lies across the direction, and asks it of walls too. */
static void add_patches(Symmetric *scatter, const Surface *surface, const double direction[3],
                        bool has_walls)
{
    for (const Patch *patch = surface->patches->items; patch < patches_end(surface->patches);
         patch++) {
        double cosine = vector_dot(patch->normal, direction), size = patch->weight * patch->spread;
        double across = biweight(sqrt(fmax(1 - cosine * cosine, 0)), TRUE_LEAN);
        double along = has_walls ? biweight(cosine, TRUE_LEAN) : 0;
        /* The multiple of the identity that this leaves out moves no eigenvector. */
        if (along != across)
            add_outer_product(scatter, patch->normal, size * (along - across));
    }
}

void planes_fit_up(const Surface *surface, double up[3])
{
    for (int step = 0; step < UP_STEPS_MAX; step++) {
        Symmetric scatter = {0};
        add_patches(&scatter, surface, up, true);
        if (step > 0)
            add_planes(&scatter, surface, up);
        Spectrum axes = spectrum_of(scatter, 3);
        double cosine = vector_dot(axes.vectors[0], up);
        if (fabs(cosine) < cos(ROUGH_LEAN))
            return;
        for (int i = 0; i < 3; i++)
            up[i] = axes.vectors[0][i] * (cosine < 0 ? -1 : 1);
        if (step > 0 && fabs(cosine) > cos(SETTLED))
            return;
    }
}

/* Turns the first of two perpendicular axes toward the second. */
static void turn(double first[3], double second[3], double angle)
{
    for (int i = 0; i < 3; i++) {
        double old = first[i];
        first[i] = cos(angle) * old + sin(angle) * second[i];
        second[i] = cos(angle) * second[i] - sin(angle) * old;
    }
}

/* One sweep of Jacobi rotations, so that the planes across each axis fit it best. */
static void fit_axes(const Surface *surface, Transform *axes, bool keeps_up)
{
    Symmetric scatters[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        const double *n = axes->m[axis];
        add_patches(&scatters[axis], surface, n, false);
        add_planes(&scatters[axis], surface, n);
        add_planes(&scatters[axis], surface, (double[]){-n[0], -n[1], -n[2]});
    }
    for (int axis = 0; axis < (keeps_up ? 1 : 3); axis++) {
        int next = (axis + 1) % 3;
        double *a = axes->m[axis], *b = axes->m[next], cosine = 0, sine = 0;
        for (int i = 0; i < 3; i++) {
            for (int k = 0; k < 3; k++) {
                double difference = scatters[axis].m[i][k] - scatters[next].m[i][k];
                cosine += difference * (b[i] * b[k] - a[i] * a[k]);
                sine -= 2 * difference * b[i] * a[k];
            }
        }
        turn(a, b, cosine > 0 ? atan2(sine, cosine) / 2 : 0);
    }
}

void planes_fit_walls(const Surface *surface, Transform *axes, bool keeps_up)
{
    double votes[AZIMUTHS] = {0}, *x = axes->m[0], *y = axes->m[1], *up = axes->m[2], sum = 0;
    for (const Patch *patch = surface->patches->items; patch < patches_end(surface->patches);
         patch++) {
        double weight = patch->weight * biweight(vector_dot(patch->normal, up), ROUGH_LEAN);
        double azimuth = atan2(vector_dot(patch->normal, y), vector_dot(patch->normal, x));
        for (int i = 0; weight > 0 && i < AZIMUTHS; i++) {
            double off = azimuth / M_PI_2 - (double)i / AZIMUTHS;
            votes[i] += weight * biweight((off - round(off)) * M_PI_2, TRUE_LEAN);
        }
    }
    int best = 0;
    for (int i = 0; i < AZIMUTHS; i++) {
        best = votes[i] > votes[best] ? i : best;
        sum += votes[i];
    }
    if (votes[best] < fmax(WALL_SHARE_MIN * surface->patches->weight, 2 * sum / AZIMUTHS))
        return;
    turn(x, y, remainder(best * M_PI_2 / AZIMUTHS, M_PI_2));
    for (int step = 0; step < FIT_STEPS / 2; step++)
        fit_axes(surface, axes, keeps_up);
}
