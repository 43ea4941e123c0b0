#include "run/run.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "run/resume.h"
#include "run/worker.h"

/* A worker's frames hold several paths and a block of text; the default may be far smaller. */
#define WORKER_STACK (8 * MEBIBYTE)

static bool open_outputs(RunState *state, Error *error)
{
    const Settings *settings = state->settings;
    const char *output = settings->output.path;
    if (settings->output.is_batch)
        return !output || path_make_folders(output, 0777, error);
    if (!settings->output.merge)
        return true;
    if (settings->output.voxel > 0 && !(state->voxels = voxel_grid_create(settings->output.voxel)))
        return fail_memory(error);
    CloudStyle style;
    return style_for_path(&settings->output.style, output, &style, error) &&
           cloud_outputs_open(&state->merged, state->destinations, &style, state->temp_files,
                              error);
}

/* Returns how many started; if that is not all, the run has stopped. */
static int start_workers(RunState *state, Worker *workers, int count)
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
        frame_queue_stop(&state->frames, &error);
    }
    return started;
}

static bool work(RunState *state, int device, Worker *workers, Summary *summary, Error *error)
{
    const Settings *settings = state->settings;
    /* With --jobs 1 this thread does it all, which suits debuggers and device simulators. */
    int threads = settings->jobs > 1 ? summary->workers : 0;
    int started = start_workers(state, workers, threads);
    double start = clock_seconds();
    if (started == threads &&
        context_open(&state->context, device, state->temp_files, &summary->notes, error))
        frame_queue_start(&state->frames);
    else
        frame_queue_stop(&state->frames, error);
    profile_lap(&summary->profile, "open device", start);
    if (threads == 0)
        worker_run(workers);
    for (int i = 0; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    summary->device = state->context.device;
    if (state->frames.is_stopped)
        *error = state->frames.error;
    return !state->frames.is_stopped;
}

static bool finish_merge(RunState *state, Worker *worker, Summary *summary, Error *error)
{
    const Settings *settings = state->settings;
    CloudOutputs *merged = &state->merged;
    double start = clock_seconds();
    if (summary->provenance.is_partial && resume_old_is_better(settings->output.path))
        return fail(error,
                    "%s: the old file is kept, as the merge lacks frames that failed (%zu); mend "
                    "them, or write to a new file",
                    settings->output.path, summary->frames[FRAME_FAILED]);
    if (state->voxels) {
        Cloud cloud;
        CloudStyle style;
        bool has_color = state->frames.plan->merges_color;
        if (!style_for_path(&settings->output.style, settings->output.path, &style, error) ||
            !voxel_collect(state->voxels, worker_layout(settings, &style, has_color),
                           &worker->means, &cloud, error) ||
            !cloud_outputs_add(merged, &cloud, true, &summary->provenance, error))
            return false;
        summary->points = cloud.point_count;
    }
    DeviceQueue *queue = worker_queue(worker, error);
    bool ok = queue && cloud_outputs_commit(merged, &summary->provenance, queue, error);
    profile_lap(&summary->profile, "finish merge", start);
    return ok;
}

bool run_frames(const Run *run, Summary *summary, Error *error)
{
    const Settings *settings = run->settings;
    size_t total = source_is_stream(&run->plan->source) ? SIZE_MAX : run->plan->source.total;
    int count = total >= (size_t)settings->jobs ? settings->jobs : total ? (int)total : 1;
    *summary = (Summary){.workers = count};
    RunState state = {
        .settings = settings,
        .temp_files = run->temp_files,
        .destinations = {settings->output.path, run->viewer_copy, settings->output.preview}};
    Worker *workers = calloc((size_t)count, sizeof *workers);
    if (!workers)
        return fail_memory(error);
    for (int i = 0; i < count; i++)
        workers[i].state = &state;

    bool ok = frame_queue_open(&state.frames, run->plan, count, run->listener, summary, error) &&
              open_outputs(&state, error) && work(&state, run->device, workers, summary, error) &&
              (!settings->output.merge || summary->frames[FRAME_CONVERTED] == 0 ||
               finish_merge(&state, workers, summary, error));

    for (int i = 0; i < count; i++) {
        profile_merge(&summary->profile, &workers[i].profile);
        worker_free(&workers[i]);
    }
    free(workers);
    voxel_grid_destroy(state.voxels);
    cloud_outputs_close(&state.merged);
    frame_queue_close(&state.frames);
    context_close(&state.context);
    return ok;
}
