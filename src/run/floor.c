#include "run/floor.h"

#include <sys/param.h>

#include "base/array.h"
#include "base/clock.h"

/* So many frames show the floor of a flat. Each gives enough points to fit its own patches. */
enum { FRAMES_MAX = 48, FRAME_POINTS_MIN = 4096 };

/* What one frame shows. */
typedef struct {
    Patches patches;
    Provenance provenance;
} Look;

typedef struct {
    const Settings *settings;
    Tracking *tracking;
    size_t sequences[FRAMES_MAX], count; /* of the frames to look at, in order */
    Look looks[FRAMES_MAX];
    Error failure; /* of the first of those that failed */
} FloorPass;

bool floor_is_per_frame(const Plan *plan)
{
    const Settings *settings = plan->settings;
    const SourceChoices *source = &settings->source;
    bool is_alone = !plan->is_open_ended && plan->total == 1 && !source->is_rig &&
                    source->frames.shard_count == 1;
    return settings->place.axes == AXES_FLOOR &&
           (is_alone || source->depth || !(source->wants_poses || settings->tracks));
}

/* It takes no mask, as that may well leave the floor out. */
static bool look_at(Worker *worker, const Settings *settings, size_t points, Look *look,
                    Error *error)
{
    Frame *frame = &worker->frame;
    int notes = frame->notes.count;
    frame_place(frame, &settings->place);
    frame->notes.count = notes;
    look->provenance = frame->provenance;
    Processing processing = {.min_depth = settings->processing.min_depth,
                             .max_depth = settings->processing.max_depth,
                             .radial_depth =
                                 settings->processing.radial_depth || frame->is_named_radial,
                             .stride = 1};
    RgbdCamera rgbd = frame->rgbd;
    rgbd.color_source = COLOR_ABSENT;
    frame->device = prepare(&frame->stages, &worker->queue, (FrameImages){.depth = &frame->depth},
                            &rgbd, &processing);
    bool ok =
        frame_download(frame, &frame->output_from_camera,
                       record_layout(false, TYPE_ABSENT, TYPE_ABSENT), error) &&
        patches_add(&look->patches, &frame->cloud, frame->provenance.viewpoints.eye, points, error);
    if (!ok)
        frame_blame(frame, error);
    frame->device = (DeviceFrame){0};
    frame->counts = (PixelCounts){0};
    frame->cloud = (Cloud){0};
    frame->provenance.viewpoints = (Viewpoints){0};
    frame_end_step(frame, "find floor");
    return ok;
}

bool floor_find_in_frame(Worker *worker, const Settings *settings, PlaceChoices *place,
                         Error *error)
{
    Look look = {0};
    bool ok = look_at(worker, settings, PATCHES_POINTS, &look, error) &&
              (look.patches.weight == 0 || /* a blank frame is reported as such */
               place_level(place, &look.patches, &look.provenance, worker->frame.depth.label,
                           &worker->frame.notes, error));
    free(look.patches.items);
    return ok;
}

static void visit(void *context, Worker *worker, FrameReport *report)
{
    FloorPass *pass = context;
    Frame *frame = &worker->frame;
    FrameInfo *info = &frame->info;
    Error *error = &report->error;
    size_t index = 0;
    while (index < pass->count && pass->sequences[index] != frame->sequence)
        index++;
    *report = (FrameReport){.status = FRAME_UNPOSED};
    if (index == pass->count)
        return;
    bool ok = frame_locate(info, &frame->notes, error);
    info->color = info->mask = info->labels = info->confidence = (EncodedImage){0};
    info->needs_color = info->lacks_color = false;
    frame->step_start = clock_seconds();
    ok = ok && worker_load(worker, pass->settings, error) && worker_await_device(worker, error) &&
         (!pass->tracking ||
          tracking_recall(pass->tracking, frame, false, error) == FRAME_CONVERTED) &&
         look_at(worker, pass->settings, MAX(PATCHES_POINTS / pass->count, FRAME_POINTS_MIN),
                 &pass->looks[index], error);
    report->status = ok ? FRAME_UNPOSED : FRAME_FAILED;
}

/* Converting will report such a frame again, unless there is no floor without it. */
static bool keep_failure(void *context, const FrameReport *report, Error *error)
{
    (void)error;
    FloorPass *pass = context;
    if (report->status == FRAME_FAILED && !*pass->failure.message)
        pass->failure = report->error;
    return true;
}

static bool has_pose(const FloorPass *pass, const FrameInfo *frame, size_t sequence)
{
    if (frame->problem || !pass->tracking)
        return !frame->problem && !frame->lacks_pose;
    return sequence < pass->tracking->logged && !tracking_failure(pass->tracking, sequence) &&
           (given_pose_of(frame).is_trusted ||
            registration_pose(&pass->tracking->registration, sequence, &(Transform){0}));
}

/* Spreads the sample evenly over the frames that have a pose. */
static bool choose_frames(FloorPass *pass, Plan *plan, Error *error)
{
    size_t *posed = NULL, count = 0;
    FrameInfo frame;
    NextResult next;
    bool ok = true;
    for (size_t sequence = 0;
         ok && (next = plan_next(plan, NULL, &frame, &(Notes){0}, error)) == NEXT_FRAME;
         sequence++) {
        ok = !has_pose(pass, &frame, sequence) || ARRAY_APPEND(posed, count, error, sequence);
        plan_release(plan, plan->given);
    }
    plan_rewind(plan);
    pass->count = MIN(count, FRAMES_MAX);
    for (size_t i = 0; i < pass->count; i++)
        pass->sequences[i] = posed[i * (count - 1) / MAX(pass->count - 1, 1)];
    free(posed);
    return ok && next == NEXT_END;
}

static bool add_look(Look *all, const Look *look, Error *error)
{
    if (look->patches.weight == 0)
        return true;
    viewpoints_add_all(&all->provenance.viewpoints, &look->provenance.viewpoints);
    memcpy(all->provenance.origin, look->provenance.origin, sizeof all->provenance.origin);
    all->patches.weight += look->patches.weight;
    for (const Patch *patch = look->patches.items; patch < patches_end(&look->patches); patch++)
        if (!ARRAY_APPEND(all->patches.items, all->patches.count, error, *patch))
            return false;
    return true;
}

static bool look_at_frames(FloorPass *pass, Crew *crew, Look *all, Error *error)
{
    Plan *plan = crew->plan;
    Settings whole = *pass->settings;
    if (!pass->tracking && !plan->spool.is_complete) {
        whole.source.frames.shard = 0;
        whole.source.frames.shard_count = 1;
    }
    if (whole.source.is_rig)
        whole.output.product = PRODUCT_SCENE; /* so that its frames come one by one */
    plan_use_settings(plan, &whole);
    Pass walk = {visit, pass, {.on_frame = keep_failure, .context = pass}, &(Summary){0}};
    bool ok = choose_frames(pass, plan, error) && crew_run_pass(crew, &walk, error);
    plan_rewind(plan);
    plan_use_settings(plan, pass->settings);
    for (size_t i = 0; i < pass->count; i++) {
        ok = ok && add_look(all, &pass->looks[i], error);
        free(pass->looks[i].patches.items);
    }
    return ok;
}

bool floor_find_in_plan(Crew *crew, Tracking *tracking, PlaceChoices *place, Notes *notes,
                        Error *error)
{
    const Settings *settings = crew->plan->settings;
    FloorPass *pass = calloc(1, sizeof *pass);
    if (!pass)
        return fail_memory(error);
    pass->settings = settings;
    pass->tracking = tracking;
    Look all = {0};
    bool ok = look_at_frames(pass, crew, &all, error);
    if (ok && all.patches.weight == 0 && *pass->failure.message && place->axes == AXES_FLOOR)
        ok = fail(error, "%s", pass->failure.message);
    else if (ok && pass->count > 0) /* else no frame has a pose, and converting says so */
        ok = place_level(place, &all.patches, &all.provenance, settings_input(settings), notes,
                         error);
    free(all.patches.items);
    free(pass);
    return ok;
}
