#include "run/run.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "run/resume.h"
#include "run/worker.h"

/* A worker's frames hold several paths and a block of text; the default may be far smaller. */
#define WORKER_STACK (8 * MEBIBYTE)

static bool open_outputs(Workshop *workshop, Error *error)
{
    const Settings *settings = workshop->settings;
    const char *output = settings->plan.output;
    if (plan_is_batch(&settings->plan))
        return !output || path_make_folders(output, 0777, error);
    if (!settings->plan.merge)
        return true;
    if (settings->voxel > 0 && !(workshop->voxels = voxel_grid_create(settings->voxel)))
        return fail_memory(error);
    CloudStyle style;
    return settings_style(settings, output, &style, error) &&
           delivery_open(&workshop->merged, workshop->destinations, &style, workshop->litter,
                         error);
}

/* Returns how many started; if that is not all, the run has stopped. */
static int start_workers(Workshop *workshop, Worker *workers, int count)
{
    pthread_attr_t attributes;
    int started = 0, cause = pthread_attr_init(&attributes);
    if (!cause) {
        cause = pthread_attr_setstacksize(&attributes, WORKER_STACK);
        for (; !cause && started < count; started += !cause) {
            cause = pthread_create(&workers[started].thread, &attributes, worker_run,
                                   &workers[started]);
        }
        pthread_attr_destroy(&attributes);
    }
    if (cause) {
        Error error;
        error_set(&error, ERROR_FATAL, "cannot start worker %d of %d: %s; lower --jobs",
                  started + 1, count, strerror(cause));
        conveyor_stop(&workshop->conveyor, &error);
    }
    return started;
}

static bool work(Workshop *workshop, Worker *workers, Summary *summary, Error *error)
{
    const Settings *settings = workshop->settings;
    /* With --jobs 1 this thread does it all, which suits debuggers and device simulators. */
    int threads = settings->jobs > 1 ? summary->workers : 0;
    int started = start_workers(workshop, workers, threads);
    double start = clock_seconds();
    if (started == threads && engine_open(&workshop->engine, settings->device, settings->profile,
                                          workshop->litter, &summary->notes, error))
        conveyor_start(&workshop->conveyor);
    else
        conveyor_stop(&workshop->conveyor, error);
    profile_lap(&summary->profile, "open device", start);
    if (threads == 0)
        worker_run(workers);
    for (int i = 0; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    summary->device = workshop->engine.device;
    if (workshop->conveyor.is_stopped)
        *error = workshop->conveyor.error;
    return !workshop->conveyor.is_stopped;
}

static bool finish_merge(Workshop *workshop, Worker *worker, Summary *summary, Error *error)
{
    const Settings *settings = workshop->settings;
    Delivery *merged = &workshop->merged;
    double start = clock_seconds();
    if (summary->stamp.is_partial && resume_old_is_better(settings->plan.output))
        return fail(error,
                    "%s: the old file is kept, as the merge lacks frames that failed (%zu); mend "
                    "them, or write to a new file",
                    settings->plan.output, summary->frames[FRAME_FAILED]);
    if (workshop->voxels) {
        Cloud cloud;
        CloudStyle style;
        bool has_color = workshop->conveyor.plan->merges_color;
        if (!settings_style(settings, settings->plan.output, &style, error) ||
            !voxel_collect(workshop->voxels, worker_layout(settings, &style, has_color),
                           &worker->means, &cloud, error) ||
            !delivery_add(merged, &cloud, true, &summary->stamp, error))
            return false;
        summary->points = cloud.point_count;
    }
    Lane *lane = worker_lane(worker, error);
    bool ok = lane && delivery_commit(merged, &summary->stamp, lane, error);
    profile_lap(&summary->profile, "finish merge", start);
    return ok;
}

bool run_frames(const Run *run, Summary *summary, Error *error)
{
    const Settings *settings = run->settings;
    size_t total = run->plan->list.is_open ? SIZE_MAX : run->plan->total;
    int count = total >= (size_t)settings->jobs ? settings->jobs : total ? (int)total : 1;
    *summary = (Summary){.workers = count};
    Workshop workshop = {
        .settings = settings,
        .litter = run->litter,
        .destinations = {settings->plan.output, run->viewer_copy, settings->plan.preview}};
    Worker *workers = calloc((size_t)count, sizeof *workers);
    if (!workers)
        return fail_memory(error);
    for (int i = 0; i < count; i++)
        workers[i].workshop = &workshop;

    bool ok = conveyor_open(&workshop.conveyor, run->plan, count, run->listener, summary, error) &&
              open_outputs(&workshop, error) && work(&workshop, workers, summary, error) &&
              (!settings->plan.merge || summary->frames[FRAME_CONVERTED] == 0 ||
               finish_merge(&workshop, workers, summary, error));

    for (int i = 0; i < count; i++) {
        profile_merge(&summary->profile, &workers[i].profile);
        worker_free(&workers[i]);
    }
    free(workers);
    voxel_grid_destroy(workshop.voxels);
    delivery_close(&workshop.merged);
    conveyor_close(&workshop.conveyor);
    engine_close(&workshop.engine);
    return ok;
}
