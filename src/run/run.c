#include "run/run.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/thread.h"
#include "pose/write.h"
#include "run/partial.h"

/* False, with the cause, if the run has stopped. */
static bool join_threads(Run *run, Error *error)
{
    const FrameQueue *frames = &run->state.frames;
    while (run->running_threads > 0)
        pthread_join(run->workers[--run->running_threads].thread, NULL);
    if (frames->is_stopped)
        *error = frames->error;
    return !frames->is_stopped;
}

bool run_cancel(Run *run, Error *cause)
{
    frame_queue_stop(&run->state.frames, cause);
    return join_threads(run, cause);
}

static bool start_threads(Run *run, int count, Error *error)
{
    int cause = 0;
    for (; !cause && run->running_threads < count; run->running_threads += !cause) {
        Worker *worker = &run->workers[run->running_threads];
        cause = thread_start(&worker->thread, worker_run, worker);
    }
    if (!cause)
        return true;
    error_set(error, ERROR_FATAL, "cannot start worker %d of %d: %s; lower --jobs",
              run->running_threads + 1, count, strerror(cause));
    return run_cancel(run, error);
}

static int count_workers(const Plan *plan)
{
    int jobs = plan->settings->jobs;
    size_t total = plan->total;
    if (plan->is_open_ended || total >= (size_t)jobs)
        return jobs;
    return total > 0 ? (int)total : 1;
}

/* Few, so that they add little memory. One core has no gap for them to fill. */
static int count_spares(const Plan *plan)
{
    enum { SPARES = 2 };
    const Settings *settings = plan->settings;
    int most = settings->jobs + SPARES;
    bool are_wanted = !settings->jobs_given && settings->jobs >= SPARES && most <= JOBS_MAX &&
                      (plan->tree || plan->total > (size_t)most);
    return are_wanted ? SPARES : 0;
}

/* Reports come in the frames' order, which is the order of the poses' file. */
static bool on_frame(void *context, const FrameReport *report, Error *error)
{
    Run *run = context;
    const FrameInfo *info = &report->info;
    bool saves_pose =
        run->state.settings->output.poses && report->status != FRAME_FAILED && !info->lacks_pose;
    return run->listener.on_frame(run->listener.context, report, error) &&
           (!saves_pose ||
            pose_write(&run->poses, run->pose_count++ == 0, info->pose_label, &info->pose, error));
}

/* A fused scene is the tracker's own volume. For clouds, --voxel thins them and leaves it alone. */
static bool open_tracker(RunState *state, int slots, Error *error)
{
    const OutputChoices *output = &state->settings->output;
    state->sink.tracked = &state->tracker.volume;
    bool is_own_voxel = output->voxel > 0 && (output->fusion.is_on || output->has_only_poses);
    return tracker_open(&state->tracker, is_own_voxel ? output->voxel : VOXEL_SIZE_DEFAULT, slots,
                        error);
}

bool run_start(Run *run, const RunRequest *request, Error *error)
{
    const Settings *settings = request->plan->settings;
    int regular = count_workers(request->plan), count = regular + count_spares(request->plan);
    *request->summary = (Summary){0};
    *run = (Run){.state = {.settings = settings,
                           .sink = {&settings->output, request->viewer_copy, request->temp_files,
                                    &request->summary->notes, count}},
                 .listener = request->listener,
                 .workers = calloc((size_t)count, sizeof(Worker))};
    if (!run->workers)
        return fail_memory(error);
    run->worker_count = count;
    for (int i = 0; i < count; i++) {
        run->workers[i].state = &run->state;
        run->workers[i].spare = regular + i < count ? &run->workers[regular + i] : NULL;
        run->workers[i].frame.slot = i;
        run->workers[i].frame.has_spare_core = 2 * count <= settings->jobs;
    }
    /* With --jobs 1, run_finish does the work itself, which suits debuggers and simulators. */
    return frame_queue_open(&run->state.frames, request->plan, count, (Listener){on_frame, run},
                            request->summary, error) &&
           (!settings->tracks || open_tracker(&run->state, count, error)) &&
           sink_open(&run->state.sink, error) &&
           (!settings->output.poses ||
            output_open(&run->poses, settings->output.poses, request->temp_files, error)) &&
           (settings->jobs == 1 || start_threads(run, regular, error));
}

static bool finish_merge(Run *run, Summary *summary, Error *error)
{
    Sink *sink = &run->state.sink;
    Worker *worker = run->workers;
    double start = clock_seconds();
    for (int i = 0; i < run->worker_count; i++)
        frame_free(&run->workers[i].frame); /* the result needs room of its own */
    bool ok = worker_open_queue(worker, error) &&
              sink->kind->finish(sink, &summary->totals, &worker->queue, error);
    profile_lap(&summary->profile, "finish merge", start);
    return ok;
}

bool run_finish(Run *run, DeviceContext *device, Error *error)
{
    const Settings *settings = run->state.settings;
    Summary *summary = run->state.frames.summary;
    summary->device = device->device;
    frame_queue_set_device(&run->state.frames, device);
    if (settings->jobs == 1)
        worker_run(run->workers);
    bool ok = join_threads(run, error);
    bool merges = settings->output.merge && summary->frames[FRAME_CONVERTED] > 0;
    bool has_poses = run->pose_count > 0;
    partial_judge(run->state.frames.plan, summary);
    /* All is written before any file gets its name, so that a full disk replaces none. */
    ok = ok && partial_check_outputs(&settings->output, summary, merges, has_poses, error) &&
         (!has_poses || pose_write_gaps(&run->poses, &summary->totals.provenance, error)) &&
         (!merges || finish_merge(run, summary, error)) &&
         (!has_poses || output_commit(&run->poses, error));
    for (int i = 0; i < run->worker_count; i++)
        profile_merge(&summary->profile, &run->workers[i].frame.profile);
    return ok;
}

void run_close(Run *run)
{
    for (int i = 0; i < run->worker_count; i++)
        worker_free(&run->workers[i]);
    free(run->workers);
    sink_close(&run->state.sink);
    tracker_close(&run->state.tracker);
    output_close(&run->poses);
    frame_queue_close(&run->state.frames);
}
