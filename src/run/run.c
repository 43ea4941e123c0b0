#include "run/run.h"

#include <stdlib.h>

#include "base/clock.h"
#include "pose/write.h"
#include "resume/resume.h"
#include "run/instant.h"
#include "run/outcome.h"
#include "run/pose_check.h"
#include "run/route.h"

/* What lasts from one pass to the next. It must not move. */
typedef struct {
    const RunRequest *request;
    const Settings *settings;
    Summary *summary;
    Crew crew;
    PoseLog tracked;       /* empty unless the poses had a pass of their own */
    StreamSample streamed; /* it has views if the poses can be checked only after their use */
    Sink sink;
    Output poses_file; /* open under --save-poses */
    size_t saved_poses;
    /* A lone frame's cloud is committed with its pose, and its report waits until then. */
    FrameReport held_report;
    bool holds_report;
} Run;

static bool has_poses_to_check(const Run *run)
{
    const SourceChoices *source = &run->settings->source;
    return source->wants_poses && !(source->stated & STATED_AS_GIVEN);
}

static bool check_poses(Run *run, Error *error)
{
    const Plan *plan = run->request->plan;
    if (plan->is_open_ended && !plan->tree)
        return (run->streamed.views = calloc(1, sizeof(Views))) || fail_memory(error);
    double start = clock_seconds();
    bool ok = pose_check_plan(&run->crew, &run->request->listener, error);
    profile_lap(&run->summary->profile, "open device and check poses", start);
    return ok;
}

static bool has_streamed_poses(const Run *run)
{
    return run->streamed.views != NULL;
}

static bool check_streamed_poses(Run *run, Error *error)
{
    return pose_check_stream(&run->crew, run->streamed.views, error);
}

static bool may_keep_scene(const Run *run)
{
    return run->settings->skip_existing && run->settings->output.product == PRODUCT_SCENE;
}

static bool look_for_old_scene(Run *run, Error *error)
{
    const Listener *listener = &run->request->listener;
    Notes notes = {0};
    if (!resume_scene_is_done(run->request->plan, &run->summary->is_already_there, &notes, error))
        return false;
    listener->on_notes(listener->context, &notes);
    return true;
}

/* The outputs are opened before the frames are walked, so that a bad path fails early. */
static bool open_outputs(Run *run, Error *error)
{
    const OutputChoices *output = &run->settings->output;
    run->sink = (Sink){.choices = output,
                       .viewer_copy = run->request->viewer_copy,
                       .temp_files = run->request->temp_files,
                       .notes = &run->summary->notes,
                       .slots = run->crew.count};
    if (!sink_open(&run->sink, error))
        return false;
    return !output->poses ||
           output_open(&run->poses_file, output->poses, run->sink.temp_files, error);
}

/* Takes every frame along the route. If it `tracks`, the pass has an odometry of its own. */
static bool walk_frames(Run *run, Route route, bool tracks, Listener listener, Summary *summary,
                        Error *error)
{
    Odometry odometry = {0};
    route.settings = run->settings;
    route.odometry = tracks ? &odometry : NULL;
    Pass pass = {.visit = route_frame, .context = &route, .listener = listener, .summary = summary};
    bool ok = (!tracks || odometry_open(&odometry, run->settings, run->crew.count, error)) &&
              crew_run_pass(&run->crew, &pass, error);
    odometry_close(&odometry);
    return ok;
}

/*
 * A scene's frames are tracked in a pass of their own, if they can be read again after it. Any
 * other run tracks each frame as it converts it.
 */
static bool poses_come_first(const Run *run)
{
    const Plan *plan = run->request->plan;
    return run->settings->tracks && run->settings->output.product == PRODUCT_SCENE &&
           plan->total > 1 && plan_can_read_again(plan);
}

static bool track_frames(Run *run, Error *error)
{
    Plan *plan = run->request->plan;
    Listener listener = run->request->listener;
    Summary unused = {0};
    listener.on_pass(listener.context, PASS_TRACK);
    if (!pose_log_open(&run->tracked, plan->total, error) ||
        !walk_frames(run, (Route){.poses = &run->tracked}, true, listener, &unused, error))
        return false;
    plan_rewind(plan);
    return true;
}

/* Reports come in the frames' order, which is the order of the poses' file. */
static bool report_and_save_pose(void *context, const FrameReport *report, Error *error)
{
    Run *run = context;
    const Listener *listener = &run->request->listener;
    const FrameInfo *info = &report->info;
    const OutputChoices *output = &run->settings->output;
    run->holds_report = output->product == PRODUCT_FRAME && run->sink.outputs.is_finished;
    if (run->holds_report)
        run->held_report = *report;
    else if (!listener->on_frame(listener->context, report, error))
        return false;
    if (!output->poses || report->status == FRAME_FAILED || info->lacks_pose)
        return true;
    bool is_first = run->saved_poses++ == 0;
    return pose_write(&run->poses_file, is_first, info->pose_label, &info->world_from_camera,
                      error);
}

static bool walk_instants(Run *run, Route route, Listener listener, Error *error)
{
    route.settings = run->settings;
    InstantRoute shared = {&route, calloc((size_t)run->crew.count, sizeof(InstantScene))};
    Pass pass = {
        .visit = route_instant, .context = &shared, .listener = listener, .summary = run->summary};
    bool ok = shared.scenes ? crew_run_pass(&run->crew, &pass, error) : fail_memory(error);
    for (int i = 0; shared.scenes && i < run->crew.count; i++)
        sink_close(&shared.scenes[i].sink);
    free(shared.scenes);
    return ok;
}

static bool convert_frames(Run *run, Error *error)
{
    const Listener *callers = &run->request->listener;
    Listener listener = {.on_frame = report_and_save_pose, .context = run};
    Route route = {.poses = run->tracked.count ? &run->tracked : NULL,
                   .sink = &run->sink,
                   .sample = run->streamed.views ? &run->streamed : NULL};
    callers->on_pass(callers->context, PASS_CONVERT);
    if (run->settings->source.is_rig && run->settings->output.product == PRODUCT_FILE_PER_FRAME)
        return walk_instants(run, route, listener, error);
    return walk_frames(run, route, run->settings->tracks && !route.poses, listener, run->summary,
                       error);
}

static bool has_scene(const Run *run)
{
    return run->settings->output.product == PRODUCT_SCENE &&
           run->summary->frames[FRAME_CONVERTED] > 0;
}

static bool judge_outcome(Run *run, Error *error)
{
    outcome_judge(run->request->plan, run->summary);
    return outcome_check_outputs(&run->settings->output, run->summary, has_scene(run),
                                 run->saved_poses > 0, error);
}

static bool finish_scene(Run *run, Error *error)
{
    double start = clock_seconds();
    DeviceQueue *queue = crew_retire(&run->crew, error); /* the scene needs the frames' memory */
    bool ok = queue && run->sink.kind->finish(&run->sink, &run->summary->totals, queue, error);
    profile_lap(&run->summary->profile, "finish merge", start);
    return ok;
}

/* The run's one cloud, its preview and the poses get their names here, all or none. */
static bool commit_outputs(Run *run, Error *error)
{
    if (run->saved_poses == 0)
        output_close(&run->poses_file);
    else if (!pose_write_gaps(&run->poses_file, &run->summary->totals.provenance, error))
        return false;
    return cloud_outputs_commit(&run->sink.outputs, &run->poses_file, error);
}

/* `has_finished` is false if the run has stopped with `error`; then the frame has no file. */
static bool release_report(Run *run, bool has_finished, Error *error)
{
    const Listener *listener = &run->request->listener;
    FrameReport *report = &run->held_report;
    if (has_finished)
        return listener->on_frame(listener->context, report, error);
    report->status = FRAME_FAILED;
    report->points = 0;
    report->error = *error;
    report->error.kind = ERROR_FATAL; /* so that it is printed only once, at the end */
    listener->on_frame(listener->context, report, &(Error){0});
    return false;
}

/* The algorithm. A plain conversion walks the frames once, in convert_frames. */
static const struct {
    bool (*run)(Run *run, Error *error);
    bool (*is_needed)(const Run *run); /* NULL: always */
} passes[] = {
    {.run = check_poses, .is_needed = has_poses_to_check},
    {.run = look_for_old_scene, .is_needed = may_keep_scene},
    {.run = open_outputs},
    {.run = track_frames, .is_needed = poses_come_first},
    {.run = convert_frames},
    {.run = check_streamed_poses, .is_needed = has_streamed_poses},
    {.run = judge_outcome},
    {.run = finish_scene, .is_needed = has_scene},
    {.run = commit_outputs},
};

bool run_passes(const RunRequest *request, Error *error)
{
    Summary *summary = request->summary;
    *summary = (Summary){0};
    Run run = {.request = request,
               .settings = request->plan->settings,
               .summary = summary,
               .streamed.lock = PTHREAD_MUTEX_INITIALIZER};
    bool ok = crew_open(&run.crew, request->plan, request->device, error);
    for (size_t i = 0; ok && !summary->is_already_there && i < COUNT_OF(passes); i++)
        if (!passes[i].is_needed || passes[i].is_needed(&run))
            ok = passes[i].run(&run, error);
    if (run.holds_report)
        ok = release_report(&run, ok, error);

    for (int i = 0; i < run.crew.count; i++)
        profile_merge(&summary->profile, &run.crew.workers[i].frame.profile);
    crew_close(&run.crew);
    pose_log_free(&run.tracked);
    free(run.streamed.views);
    sink_close(&run.sink);
    output_close(&run.poses_file);
    return ok;
}
