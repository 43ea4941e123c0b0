#include "check/agreement.h"

#include <stdlib.h>

#include "base/array.h"

/* A pair overlaps if this share of its points were scored, and at least this many. */
#define OVERLAP_SHARE_MIN 0.1
enum { OVERLAP_POINTS_MIN = 20 };

static const ProgramSpec measuring = {.files = {"check/agreement"}};
static const ProgramSpec aligning = {.files = {"check/align"}};

Transform pair_pose(const Views *views, int pair, const PoseSet *poses)
{
    Transform second_from_world = transform_inverse(&poses->items[views->pairs[pair][1]]);
    return transform_compose(&second_from_world, &poses->items[views->pairs[pair][0]]);
}

static bool add_trial(Gauge *gauge, int source, int target, const Transform *target_from_source,
                      Error *error)
{
    Trial trial = {.source = source, .target = target};
    transform_to_floats(target_from_source, trial.target_from_source);
    return ARRAY_APPEND(gauge->waiting, gauge->waiting_count, error, trial);
}

bool gauge_add(Gauge *gauge, int pair, const Transform *pose, Error *error)
{
    int first = gauge->views->pairs[pair][0], second = gauge->views->pairs[pair][1];
    Transform back = transform_inverse(pose);
    return add_trial(gauge, first, second, pose, error) &&
           add_trial(gauge, second, first, &back, error);
}

void gauge_only_shift(Gauge *gauge)
{
    Trial *end = gauge->waiting + gauge->waiting_count;
    end[-2].only_shifts = end[-1].only_shifts = true;
}

bool gauge_add_all(Gauge *gauge, const PoseSet *poses, Error *error)
{
    for (int i = 0; i < gauge->views->pair_count; i++) {
        Transform pose = pair_pose(gauge->views, i, poses);
        if (!gauge_add(gauge, i, &pose, error))
            return false;
    }
    return true;
}

static void place_views(Gauge *gauge)
{
    DeviceQueue *queue = gauge->queue;
    size_t count = (size_t)gauge->views->count, size = count * CHECK_CELLS * sizeof(cl_float4);
    Grid grid = grid_per_pixel(CHECK_CELLS, count);
    buffer_upload(queue, &gauge->thumbnails, gauge->views->thumbnails, count * sizeof(Thumbnail));
    buffer_reserve(queue, &gauge->points, size);
    buffer_reserve(queue, &gauge->normals, size);
    queue_launch(queue, &measuring, "placeReadings", grid,
                 ARGS(BUFFER(&gauge->thumbnails), BUFFER(&gauge->points)));
    queue_launch(queue, &measuring, "findCellNormals", grid,
                 ARGS(BUFFER(&gauge->thumbnails), BUFFER(&gauge->points), BUFFER(&gauge->normals)));
}

/* Returns a result of `size` bytes for each waiting trial, or NULL with a failure in the queue. */
static const void *launch(Gauge *gauge, const ProgramSpec *program, const char *kernel, size_t size)
{
    DeviceQueue *queue = gauge->queue;
    size_t count = gauge->waiting_count;
    cl_int trials = (cl_int)count;
    if (!gauge->has_points)
        place_views(gauge);
    gauge->has_points = true;
    buffer_upload(queue, &gauge->trials, gauge->waiting, count * sizeof(Trial));
    buffer_reserve(queue, &gauge->results, count * size);
    queue_launch(queue, program, kernel, grid_per_pixel(count, 1),
                 ARGS(BUFFER(&gauge->thumbnails), BUFFER(&gauge->points), BUFFER(&gauge->normals),
                      BUFFER(&gauge->trials), BUFFER(&gauge->results), ARG(trials)));
    return buffer_download(queue, &gauge->results, count * size);
}

static bool finish(Gauge *gauge, Error *error)
{
    bool ok = queue_finish(gauge->queue, error);
    buffer_end_upload(&gauge->trials);
    free(gauge->waiting);
    gauge->waiting = NULL;
    gauge->waiting_count = 0;
    return ok;
}

bool gauge_measure(Gauge *gauge, Agreement *sums, Error *error)
{
    const Agreement *results = launch(gauge, &measuring, "measureAgreement", sizeof *results);
    for (size_t i = 0; results && i < gauge->waiting_count / 2; i++) {
        sums[i] = results[2 * i];
        agreement_add(&sums[i], &results[2 * i + 1]);
    }
    return finish(gauge, error);
}

bool gauge_align(Gauge *gauge, Transform *poses, Error *error)
{
    const Trial *results = launch(gauge, &aligning, "alignTrials", sizeof *results);
    for (size_t i = 0; results && i < gauge->waiting_count; i++) {
        for (int k = 0; k < 12; k++)
            poses[i].m[k / 4][k % 4] = results[i].target_from_source[k];
        if (i % 2)
            poses[i] = transform_inverse(&poses[i]);
    }
    return finish(gauge, error);
}

void gauge_free(Gauge *gauge)
{
    FREE_BUFFERS(&gauge->thumbnails, &gauge->points, &gauge->normals, &gauge->trials,
                 &gauge->results);
    free(gauge->waiting);
}

void agreement_add(Agreement *sum, const Agreement *more)
{
    sum->tried += more->tried;
    sum->scored += more->scored;
    sum->violated += more->violated;
    sum->score += more->score;
    sum->gain += more->gain;
    sum->flat += more->flat;
}

static double least_overlap(const Agreement *sum)
{
    return fmax(OVERLAP_SHARE_MIN * sum->tried, OVERLAP_POINTS_MIN);
}

bool agreement_overlaps(const Agreement *pair)
{
    return pair->scored > least_overlap(pair);
}

double agreement_mean(const Agreement *pair)
{
    return pair->score / (double)pair->scored;
}

double agreement_score(const Agreement *sum)
{
    return sum->score / (sum->scored + least_overlap(sum));
}
