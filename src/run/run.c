#include "run/run.h"

#include <stdlib.h>

#include "base/clock.h"
#include "pose/write.h"
#include "resume/resume.h"
#include "run/floor.h"
#include "run/focal_pass.h"
#include "run/instant.h"
#include "run/outcome.h"
#include "run/pose_check.h"
#include "run/rig_pass.h"
#include "run/route.h"
#include "sink/write.h"

/* What lasts from one pass to the next. It must not move. */
typedef struct {
    const RunRequest *request;
    const Settings *settings; /* the plan's */
    Settings levelled;        /* what those become once the floor is found */
    Summary *summary;
    Crew crew;
    Tracking tracking; /* open under --track */
    bool is_tracked;   /* its poses are solved */
    bool has_found_focal;
    StreamSample streamed; /* it has views if the poses can be checked only after their use */
    Sink sink;
    Reservoir glimpse; /* of a merge that is not held whole, to measure it by */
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
    if (plan_is_stream(plan))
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
                       .slots = run->crew.count,
                       .is_level = run->settings->place.axes == AXES_FLOOR};
    if (!sink_open(&run->sink, error))
        return false;
    return !output->poses ||
           output_open(&run->poses_file, output->poses, run->sink.temp_files, error);
}

/* A lone frame has nothing to refine its given pose by. */
static bool tracks(const Run *run)
{
    const Plan *plan = run->request->plan;
    bool is_alone = !plan->is_open_ended && plan->total == 1;
    return run->settings->tracks && !(is_alone && run->settings->source.wants_poses);
}

static bool walk_frames(Run *run, Route route, Listener listener, Summary *summary, Error *error)
{
    Pass pass = {.visit = route_frame, .context = &route, .listener = listener, .summary = summary};
    return crew_run_pass(&run->crew, &pass, error);
}

/*
 * All frames are tracked before any is converted, unless a stream awaits a file for each. Its
 * frames get the poses that are known by then.
 */
static bool poses_come_first(const Run *run)
{
    const Plan *plan = run->request->plan;
    Product product = run->settings->output.product;
    return tracks(run) &&
           (plan_is_stream(plan) ? product != PRODUCT_FILE_PER_FRAME : plan->total != 1);
}

static bool open_tracking(Run *run, Error *error)
{
    if (run->settings->source.wants_poses && !poses_come_first(run))
        return fail_usage(
            error, "--track refines --poses only once it has all frames, and a piped list gets a "
                   "file for each at once; give --list a file, or add --merge or --fuse");
    return tracking_open(&run->tracking, run->settings, run->crew.count, error);
}

static bool finds_cameras(const Run *run)
{
    return run->settings->source.finds_cameras;
}

static bool find_cameras(Run *run, Error *error)
{
    double start = clock_seconds();
    bool ok = rig_pass_run(&run->crew, &run->request->listener, error);
    profile_lap(&run->summary->profile, "find cameras", start);
    return ok;
}

static bool seeks_focal(const Run *run)
{
    return settings_seek_focal(run->settings) && (finds_cameras(run) || poses_come_first(run));
}

/* Frames that can be read only once show their focal length only after they have been tracked. */
static bool seeks_focal_first(const Run *run)
{
    return seeks_focal(run) && !plan_needs_spool(run->request->plan);
}

static bool seeks_focal_late(const Run *run)
{
    return seeks_focal(run) && run->request->plan->spool.is_complete;
}

static bool find_focal(Run *run, Error *error)
{
    double start = clock_seconds();
    bool ok = focal_pass_run(&run->crew, &run->request->listener, &run->has_found_focal, error);
    profile_lap(&run->summary->profile, "find focal length", start);
    return ok;
}

static bool report_and_log(void *context, const FrameReport *report, Error *error)
{
    Run *run = context;
    const Listener *listener = &run->request->listener;
    return tracking_log(&run->tracking, report, error) &&
           (run->request->plan->spool.is_complete ||
            listener->on_frame(listener->context, report, error));
}

static bool track_frames(Run *run, Error *error)
{
    Plan *plan = run->request->plan;
    const Listener *callers = &run->request->listener;
    Route route = {.settings = run->settings, .tracking = &run->tracking};
    Summary unused = {0};
    callers->on_pass(callers->context, PASS_TRACK, plan->total);
    plan_start_spool(plan, run->request->temp_files);
    if (plan->spool.temp_files && !plan->spool.is_complete && seeks_focal(run) &&
        !plan_set_focal(plan, 0, (FoundFocal){.is_sought = true}, error))
        return false;
    if (!walk_frames(run, route, (Listener){.on_frame = report_and_log, .context = run}, &unused,
                     error))
        return false;
    plan_rewind(plan);
    return true;
}

static bool has_late_focal(const Run *run)
{
    return run->has_found_focal && seeks_focal_late(run);
}

static bool track_again(Run *run, Error *error)
{
    tracking_close(&run->tracking);
    return open_tracking(run, error) && track_frames(run, error);
}

static bool solve_poses(Run *run, Error *error)
{
    const Listener *callers = &run->request->listener;
    double start = clock_seconds();
    callers->on_pass(callers->context, PASS_SOLVE, registration_count_steps());
    DeviceQueue *queue = crew_lend_queue(&run->crew, error);
    bool ok = queue && tracking_solve(&run->tracking, queue,
                                      (StepListener){callers->on_step, callers->context}, error);
    profile_lap(&run->summary->profile, "solve poses", start);
    run->is_tracked = true;
    run->summary->refinement = run->tracking.refinement.change;
    return ok;
}

static bool streams_scene(const Run *run)
{
    const OutputChoices *output = &run->settings->output;
    return output->product == PRODUCT_SCENE && !output_holds_scene(output);
}

static bool shares_floor(const Run *run)
{
    const Settings *settings = run->settings;
    return settings->place.axes == AXES_FLOOR && settings->output.product != PRODUCT_POSES &&
           !floor_is_per_frame(run->request->plan);
}

static bool can_look_twice(const Run *run)
{
    return poses_come_first(run) || !plan_needs_spool(run->request->plan);
}

/* A merge that is written as it comes must know its up beforehand, if it is to stand upright. */
static bool seeks_floor(const Run *run)
{
    const OutputChoices *output = &run->settings->output;
    const CloudFormat *format = output->path_style.format;
    bool stands = output_is_shown(output) || (format && format->has_y_up);
    if (run->settings->place.axes == AXES_FLOOR)
        return shares_floor(run);
    return streams_scene(run) && stands && !run->settings->source.depth && can_look_twice(run);
}

static bool seeks_floor_first(const Run *run)
{
    return seeks_floor(run) && !poses_come_first(run);
}

static bool seeks_floor_late(const Run *run)
{
    return seeks_floor(run) && poses_come_first(run);
}

static bool find_floor(Run *run, Error *error)
{
    if (!can_look_twice(run))
        return fail_usage(error,
                          "%s: --axes floor reads the frames twice, and a pipe gives them once; "
                          "name files, or give the --transform that -v shows for those",
                          settings_input(run->settings));
    run->levelled = *run->settings;
    if (!floor_find_in_plan(&run->crew, run->is_tracked ? &run->tracking : NULL,
                            &run->levelled.place, &run->summary->notes, error))
        return false;
    run->settings = &run->levelled;
    plan_use_settings(run->request->plan, run->settings);
    return true;
}

static bool saves_cameras(const Run *run)
{
    return finds_cameras(run) && run->settings->output.poses;
}

static bool save_cameras(Run *run, Error *error)
{
    const Plan *plan = run->request->plan;
    size_t count = run->saved_poses = plan->rig.camera_count;
    if (!pose_write_header(&run->poses_file, true, source_focal(&plan->rig.cameras->frames.source),
                           error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!pose_write_camera(&run->poses_file, i == count - 1, plan->tree->items[i].camera,
                               &plan->rig.cameras[i].world_from_camera, error))
            return false;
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
    if (!run->settings->source.saves_poses || report->status == FRAME_FAILED || info->lacks_pose)
        return true;
    return (run->saved_poses++ > 0 ||
            pose_write_header(&run->poses_file, false, info->camera.focal, error)) &&
           pose_write(&run->poses_file, info->pose_label, &info->world_from_camera, error);
}

static bool walk_instants(Run *run, Route route, Listener listener, Error *error)
{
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
    Route route = {.settings = run->settings,
                   .tracking = tracks(run) ? &run->tracking : NULL,
                   .is_tracked = run->is_tracked,
                   .sink = &run->sink,
                   .sample = run->streamed.views ? &run->streamed : NULL,
                   .glimpse = streams_scene(run) ? &run->glimpse : NULL};
    callers->on_pass(callers->context, PASS_CONVERT,
                     run->is_tracked ? run->tracking.logged : run->request->plan->total);
    if (run->settings->source.is_rig && run->settings->output.product == PRODUCT_FILE_PER_FRAME)
        return walk_instants(run, route, listener, error);
    return walk_frames(run, route, listener, run->summary, error);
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
                                 run->saved_poses > 0 && !saves_cameras(run), error);
}

static bool finish_scene(Run *run, Error *error)
{
    double start = clock_seconds();
    DeviceQueue *queue = crew_retire(&run->crew, error); /* the scene needs the frames' memory */
    Totals *totals = &run->summary->totals;
    bool ok =
        queue &&
        (!streams_scene(run) || sink_measure(&run->sink, &run->glimpse.cloud, totals, error)) &&
        run->sink.kind->finish(&run->sink, totals, queue, error);
    profile_lap(&run->summary->profile, "finish merge", start);
    return ok;
}

/* The run's one cloud, its preview and the poses get their names here, all or none. */
static bool commit_outputs(Run *run, Error *error)
{
    if (run->saved_poses == 0)
        output_close(&run->poses_file);
    else if (!saves_cameras(run) &&
             !pose_write_gaps(&run->poses_file, &run->summary->totals.provenance, error))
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
    {.run = find_focal, .is_needed = seeks_focal_first},
    {.run = check_poses, .is_needed = has_poses_to_check},
    {.run = find_cameras, .is_needed = finds_cameras},
    {.run = find_floor, .is_needed = seeks_floor_first},
    {.run = look_for_old_scene, .is_needed = may_keep_scene},
    {.run = open_outputs},
    {.run = save_cameras, .is_needed = saves_cameras},
    {.run = open_tracking, .is_needed = tracks},
    {.run = track_frames, .is_needed = poses_come_first},
    {.run = find_focal, .is_needed = seeks_focal_late},
    {.run = track_again, .is_needed = has_late_focal},
    {.run = solve_poses, .is_needed = poses_come_first},
    {.run = find_floor, .is_needed = seeks_floor_late},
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
    const Settings *given = request->plan->settings;
    Run run = {.request = request,
               .settings = given,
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
    tracking_close(&run.tracking);
    crew_close(&run.crew);
    free(run.streamed.views);
    sink_close(&run.sink);
    output_close(&run.poses_file);
    reservoir_free(&run.glimpse);
    plan_use_settings(request->plan, given);
    return ok;
}
