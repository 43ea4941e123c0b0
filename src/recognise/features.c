#include "recognise/features.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The part of the image that has depth gets about this area, so a small subject keeps its detail.
 */
#define SURFACE_PIXELS (320 * 240)
#define COVERAGE_MIN 0.15
/* A weaker corner is the camera's noise. */
#define STRENGTH_MIN_GREYS 0.7F
/* Each region of a grid with this side gives its best corners first, so that they spread. */
enum { REGIONS_SIDE = 6 };

const ProgramSpec recognising_program = {
    .files = {"recognise/corners", "recognise/describe", "recognise/nearest", "recognise/shapes"},
    .options = "-DLANES=VECTOR_WIDTH"};

static size_t cells_of(Level level)
{
    return (size_t)(level.width / CORNER_CELL_PIXELS) * (size_t)(level.height / CORNER_CELL_PIXELS);
}

/* Returns how many cells `scratch->corners` has. */
static size_t find_corners(const Pyramid *image, DeviceQueue *queue, FeatureScratch *scratch)
{
    size_t cells = 0;
    for (int number = 0; number < FEATURE_LEVELS; number++)
        cells += cells_of(level_at(image->finest, number));
    buffer_reserve(queue, &scratch->corners, cells * sizeof(Corner));
    buffer_reserve(queue, &scratch->strengths, image->buffer->size);
    for (cl_int number = 0, first = 0; number < FEATURE_LEVELS; number++) {
        Level level = level_at(image->finest, number);
        queue_launch(queue, &recognising_program, "measureCorners",
                     grid_in_lanes(queue, level.width, level.height),
                     ARGS(BUFFER(image->buffer), ARG(level), BUFFER(&scratch->strengths)));
        queue_launch(queue, &recognising_program, "pickCorners",
                     grid_per_pixel((size_t)level.width / CORNER_CELL_PIXELS,
                                    (size_t)level.height / CORNER_CELL_PIXELS),
                     ARGS(BUFFER(image->buffer), BUFFER(&scratch->strengths), ARG(level),
                          ARG(number), ARG(first), BUFFER(&scratch->corners)));
        first += (cl_int)cells_of(level);
    }
    return cells;
}

static int strongest_first(const void *a, const void *b)
{
    const Corner *first = a, *second = b;
    if (first->strength != second->strength)
        return first->strength > second->strength ? -1 : 1;
    return first->level != second->level ? first->level - second->level
           : first->v != second->v       ? first->v - second->v
                                         : first->u - second->u;
}

/* Puts the corners to describe first, and returns how many they are. */
static int choose(Corner *corners, size_t count, Level finest)
{
    int taken[FEATURE_LEVELS][REGIONS_SIDE][REGIONS_SIDE] = {0};
    qsort(corners, count, sizeof *corners, strongest_first);
    for (Corner *corner = corners; corner < corners + count; corner++) {
        Level level = level_at(finest, corner->level);
        int rank = ++taken[corner->level][corner->v * REGIONS_SIDE / level.height]
                          [corner->u * REGIONS_SIDE / level.width];
        corner->strength = sqrtf(corner->strength) / (float)rank;
    }
    qsort(corners, count, sizeof *corners, strongest_first);
    return count < FEATURES_MAX ? (int)count : FEATURES_MAX;
}

void features_find(Features *features, const TrackerInput *input, bool takes_all_color,
                   FeatureScratch *scratch)
{
    const DepthMap *map = &input->depth_map;
    const Level *own = &input->pyramid.finest;
    double coverage = (double)input->statistics.surface / (own->width * own->height);
    DeviceQueue *queue = map->queue;
    memset(features, 0, sizeof *features);
    if (!map->has_color)
        return;
    Pyramid image =
        pyramid_from_depth(map, input->noise, SURFACE_PIXELS / fmax(coverage, COVERAGE_MIN),
                           takes_all_color, &scratch->levels);
    size_t cells = find_corners(&image, queue, scratch), count = 0;
    const Corner *found = buffer_download(queue, &scratch->corners, cells * sizeof *found);
    if (!found || !queue_allocate(queue, &scratch->chosen, cells * sizeof *found))
        return;
    Corner *corners = (Corner *)scratch->chosen.data;
    for (size_t i = 0; i < cells; i++)
        if (found[i].strength > STRENGTH_MIN_GREYS)
            corners[count++] = found[i];
    buffer_end_download(queue, &scratch->corners);
    cl_int chosen = choose(corners, count, image.finest);
    if (chosen == 0)
        return;
    buffer_upload(queue, &scratch->uploaded, corners, (size_t)chosen * sizeof *corners);
    buffer_fill(queue, &scratch->described, sizeof *features / sizeof(cl_uint), 0);
    queue_launch(queue, &recognising_program, "describeCorners", grid_per_pixel(FEATURES_MAX, 1),
                 ARGS(BUFFER(image.buffer), ARG(image.finest), BUFFER(&scratch->uploaded),
                      ARG(chosen), BUFFER(&scratch->described)));
    const Features *described = buffer_download(queue, &scratch->described, sizeof *features);
    if (described)
        *features = *described;
    buffer_end_download(queue, &scratch->described);
    buffer_end_upload(&scratch->uploaded);
}

void feature_scratch_free(FeatureScratch *scratch)
{
    FREE_BUFFERS(&scratch->levels, &scratch->strengths, &scratch->corners, &scratch->uploaded,
                 &scratch->described);
    bytes_free(&scratch->chosen);
}
