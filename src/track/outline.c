/*
 * The shell is the large planes that have nothing behind them: walls, floor and ceiling, or the
 * table under a figure. They look alike everywhere, so they never show which place a view is of.
 * We find them one after another by RANSAC (Fischler and Bolles 1981), with each surfel's tangent
 * plane as a hypothesis, and refine them by least squares.
 */
#include "track/outline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/symmetric.h"
#include "text/number.h"

enum { HYPOTHESES = 48, VOTERS = 400, REFITS = 3 };
/* The clutter gets at most this much of an outline, unless the shell needs less. */
enum { CLUTTER_POINTS_MAX = OUTLINE_SIZE * 5 / 8 };
/* A surfel on a plane also faces its way, within this cosine. */
#define FACING_MIN 0.9F
/* Clutter is one box if its three largest planes leave less than this share of it. */
#define BOX_REST_MAX_FRACTION 0.08

/* The surfels are in a random order, so that any first few are a fair sample. */
typedef struct {
    Surfel *all;
    size_t count, free_count; /* the first `free_count` lie on no plane of the shell */
} Surfels;

static float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static bool is_near(const Surfel *surfel, const float plane[3])
{
    return fabsf(dot(plane, surfel->place) - 1) < SHELL_THICKNESS_FRACTION;
}

static bool faces_alike(const float a[3], const float b[3])
{
    float product = dot(a, b);
    return product > 0 && product * product > FACING_MIN * FACING_MIN * dot(a, a) * dot(b, b);
}

static bool lies_on(const Surfel *surfel, const float plane[3])
{
    return is_near(surfel, plane) && faces_alike(surfel->normal, plane);
}

static size_t sample_size(size_t count)
{
    return count < VOTERS ? count : VOTERS;
}

/* Fits the plane to the free surfels on it. A faint pull keeps it in place if they form a line. */
static void refit(const Surfels *surfels, float plane[3])
{
    Symmetric squares = {0};
    double sums[3] = {0}, change[3] = {0};
    for (const Surfel *at = surfels->all; at < surfels->all + sample_size(surfels->free_count);
         at++) {
        if (!lies_on(at, plane))
            continue;
        for (int i = 0; i < 3; i++) {
            sums[i] += at->place[i] * (1.0 - dot(plane, at->place));
            for (int k = 0; k < 3; k++)
                squares.m[i][k] += (double)at->place[i] * at->place[k];
        }
    }
    Spectrum spectrum = spectrum_of(squares, 3);
    for (int n = 0; n < 3 && spectrum.values[2] > 0; n++) {
        const double *axis = spectrum.vectors[n];
        double along = axis[0] * sums[0] + axis[1] * sums[1] + axis[2] * sums[2];
        for (int i = 0; i < 3; i++)
            change[i] += axis[i] * along / (spectrum.values[n] + 1e-7 * spectrum.values[2]);
    }
    for (int i = 0; i < 3; i++)
        plane[i] += (float)change[i];
}

static double share_on(const Surfels *surfels, const float plane[3])
{
    size_t voters = sample_size(surfels->free_count), votes = 0;
    for (size_t i = 0; i < voters; i++)
        votes += lies_on(&surfels->all[i], plane);
    return (double)(votes * surfels->free_count) / (double)(voters * surfels->count);
}

static bool hides_the_rest(const Surfels *surfels, const float plane[3])
{
    size_t step = surfels->count / VOTERS + 1, behind = 0;
    for (size_t i = 0; i < surfels->count; i += step)
        behind += dot(plane, surfels->all[i].place) > 1 + 2.5F * SHELL_THICKNESS_FRACTION;
    return (double)(behind * step) <= SHELL_BEHIND_MAX_FRACTION * (double)surfels->count;
}

/* Finds the largest plane among the free surfels. False if there is none. */
static bool find_plane(const Surfels *surfels, bool is_for_shell, float best[3])
{
    double most = SHELL_AREA_MIN_FRACTION;
    for (size_t i = 0; i < HYPOTHESES && i < surfels->free_count; i++) {
        const Surfel *seed = &surfels->all[i];
        float distance = dot(seed->normal, seed->place);
        float plane[3] = {seed->normal[0] / distance, seed->normal[1] / distance,
                          seed->normal[2] / distance};
        if ((most > SHELL_AREA_MIN_FRACTION && lies_on(seed, best)) ||
            share_on(surfels, plane) < most / 3)
            continue;
        for (int n = 0; n < REFITS; n++)
            refit(surfels, plane);
        double share = share_on(surfels, plane);
        if (share > most && (!is_for_shell || hides_the_rest(surfels, plane))) {
            most = share;
            memcpy(best, plane, sizeof plane);
        }
    }
    return most > SHELL_AREA_MIN_FRACTION;
}

static void swap(Surfel *a, Surfel *b)
{
    Surfel first = *a;
    *a = *b;
    *b = first;
}

static void set_aside(Surfels *surfels, bool (*belongs)(const Surfel *, const float *),
                      const float plane[3])
{
    size_t free_count = 0;
    for (size_t i = 0; i < surfels->free_count; i++)
        if (!belongs(&surfels->all[i], plane))
            swap(&surfels->all[free_count++], &surfels->all[i]);
    surfels->free_count = free_count;
}

static void find_shell(Surfels *surfels, Shell *shell)
{
    while (shell->count < SHELL_PLANES_MAX &&
           find_plane(surfels, true, shell->planes[shell->count]))
        set_aside(surfels, is_near, shell->planes[shell->count++]);
}

static bool is_one_box(Surfels clutter)
{
    float faces[3][3] = {0};
    clutter.count = clutter.free_count;
    for (int n = 0; n < 3 && find_plane(&clutter, false, faces[n]); n++) {
        bool is_new_face = true;
        for (int i = 0; i < n; i++)
            is_new_face &= !faces_alike(faces[n], faces[i]);
        if (!is_new_face)
            break;
        set_aside(&clutter, lies_on, faces[n]);
    }
    return (double)clutter.free_count <= BOX_REST_MAX_FRACTION * (double)clutter.count;
}

/* Takes `count` surfels, evenly from `first` up to `end`. */
static void add_to_outline(Outline *outline, const Surfel *first, const Surfel *end, size_t count)
{
    size_t there = (size_t)(end - first);
    count = count < there ? count : there;
    for (size_t i = 0; i < count; i++, outline->count++) {
        for (int axis = 0; axis < 3; axis++) {
            outline->places[axis][outline->count] = first[i * there / count].place[axis];
            outline->normals[axis][outline->count] = first[i * there / count].normal[axis];
        }
    }
}

static double median_depth(const Surfels *surfels)
{
    double depths[VOTERS] = {0};
    size_t count = sample_size(surfels->count);
    for (size_t i = 0; i < count; i++)
        depths[i] = surfels->all[i].place[2];
    return numbers_median(depths, count);
}

static Surfels take_surfels(const Pyramid *view, DeviceQueue *queue, OutlineScratch *scratch)
{
    size_t width = (size_t)view->finest.width / 2, height = (size_t)view->finest.height / 2;
    size_t size = width * height * sizeof(Surfel);
    queue_launch(queue, &view_program, "takeSurfels", grid_per_pixel(width, height),
                 ARGS(BUFFER(view->buffer), ARG(view->finest),
                      BUFFER(buffer_reserve(queue, &scratch->surfels, size))));
    const Surfel *taken = buffer_download(queue, &scratch->surfels, size);
    if (!taken || !queue_allocate(queue, &scratch->kept, size))
        return (Surfels){0};
    Surfels surfels = {.all = (Surfel *)scratch->kept.data};
    uint64_t random = 0;
    for (size_t i = 0; i < width * height; i++) {
        if (taken[i].place[2] > 0) {
            surfels.all[surfels.count++] = taken[i];
            swap(&surfels.all[surfels.count - 1],
                 &surfels.all[random_below(&random, surfels.count)]);
        }
    }
    buffer_end_download(queue, &scratch->surfels);
    surfels.free_count = surfels.count;
    return surfels;
}

double outline_take(const Pyramid *view, DeviceQueue *queue, OutlineScratch *scratch, Shell *shell,
                    Outline *outline)
{
    Surfels surfels = take_surfels(view, queue, scratch);
    *shell = (Shell){0};
    *outline = (Outline){0};
    if (surfels.count == 0)
        return 0;
    double depth = median_depth(&surfels);
    find_shell(&surfels, shell);
    const Surfel *shell_start = surfels.all + surfels.free_count;
    size_t rest = OUTLINE_SIZE * surfels.free_count / surfels.count;
    add_to_outline(outline, surfels.all, shell_start,
                   rest > CLUTTER_POINTS_MAX ? rest : CLUTTER_POINTS_MAX);
    outline->clutter_count = outline->count;
    add_to_outline(outline, shell_start, surfels.all + surfels.count,
                   (size_t)(OUTLINE_SIZE - outline->count));
    outline->is_one_box = shell->count <= 1 && is_one_box(surfels);
    return depth;
}

void outline_scratch_free(OutlineScratch *scratch)
{
    FREE_BUFFERS(&scratch->surfels);
    bytes_free(&scratch->kept);
}
