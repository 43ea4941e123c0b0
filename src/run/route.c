#include "run/route.h"

#include "base/clock.h"
#include "base/output.h"
#include "frame/dump.h"
#include "resume/fingerprint.h"
#include "resume/resume.h"
#include "run/floor.h"
#include "scene/depth_range.h"
#include "sink/write.h"

/* Checks what can be told without reading the frame, and sets its style. */
static bool check_frame(Frame *frame, const Settings *settings, Error *error)
{
    const OutputChoices *output = &settings->output;
    const FrameInfo *info = &frame->info;
    if (info->problem)
        return fail(error, "%s", info->problem);
    if (!info->output && output->product == PRODUCT_FILE_PER_FRAME && !output->poses &&
        !settings->source.is_rig)
        return fail(error, "%s: no output is named; give -o FOLDER, or a third column",
                    info->depth.name);
    if (style_for_path(&output->style, info->output, &frame->style, error))
        return true;
    error->kind = ERROR_INPUT; /* a list's third column chose the format, not the command line */
    return false;
}

static bool fetch(Sink *sink, Frame *frame, Error *error)
{
    const char *dump_folder = frame->info.dump_folder;
    if (sink->kind->fetch(sink, frame, error) &&
        (!dump_folder || dump_stages(&frame->device, dump_folder, sink->temp_files, error)))
        return true;
    frame_blame(frame, error);
    return false;
}

static bool await_turn(Worker *worker, Error *error)
{
    return frame_queue_await_turn(&worker->crew->frames, &worker->frame, error);
}

static bool add(const Route *route, Worker *worker, Error *error)
{
    Sink *sink = route->sink;
    Frame *frame = &worker->frame;
    if ((sink->kind->adds_in_order && !sink->is_private) || frame->info.repeats_output) {
        if (!await_turn(worker, error))
            return false;
        frame_end_step(frame, "wait for turn");
    }
    return sink->kind->add(sink, frame, error) &&
           (!route->glimpse || sink_glimpse(route->glimpse, &frame->cloud, error));
}

/* With a crop or a mask selection, a frame gets an empty cloud if no point remains. */
static bool may_be_emptied(const Settings *settings, const FrameInfo *info)
{
    return settings->processing.crops || settings->load.mask_ids.count || info->is_mask_listed;
}

static FrameStatus put_nothing_in_sink(const Route *route, Worker *worker, Error *error)
{
    const size_t *pixels = worker->frame.counts.pixels;
    if (!may_be_emptied(route->settings, &worker->frame.info))
        return FRAME_EMPTY;
    if (route->settings->output.product != PRODUCT_SCENE && !add(route, worker, error))
        return FRAME_FAILED;
    return pixels[PIXEL_CROPPED] + pixels[PIXEL_MASKED] > 0 ? FRAME_EMPTIED : FRAME_EMPTY;
}

static FrameStatus put_in_sink(const Route *route, Worker *worker, Error *error)
{
    Frame *frame = &worker->frame;
    if (route->settings->processing.crops)
        frame_crop(frame, &route->settings->output.crop);
    if (!fetch(route->sink, frame, error))
        return FRAME_FAILED;
    frame_end_step(frame, "convert");

    if (counts_points(&frame->counts) == 0)
        return put_nothing_in_sink(route, worker, error);
    if (!add(route, worker, error))
        return FRAME_FAILED;
    frame_end_step(frame, "write");
    return FRAME_CONVERTED;
}

/* Returns FRAME_EXISTS if --skip-existing keeps the frame's file, and FRAME_CONVERTED to go on. */
static FrameStatus check_existing(const Settings *settings, Worker *worker, Error *error)
{
    Frame *frame = &worker->frame;
    if (settings->output.product == PRODUCT_SCENE || !settings->skip_existing)
        return FRAME_CONVERTED;
    /* An earlier frame may be about to write the same file. */
    if (frame->info.repeats_output) {
        if (frame->device.queue && !queue_finish(frame->device.queue, error))
            return FRAME_FAILED;
        if (!await_turn(worker, error))
            return FRAME_FAILED;
    }
    bool is_done = false;
    if (!resume_frame_is_done(settings, frame, &is_done, error))
        return FRAME_FAILED;
    return is_done ? FRAME_EXISTS : FRAME_CONVERTED;
}

/* A pass that only tracks takes all depth, so that the poses do not depend on what is written. */
static void prepare_on_device(const Route *route, Worker *worker)
{
    const OutputChoices *output = &route->settings->output;
    Frame *frame = &worker->frame;
    Processing processing = route->settings->processing;
    if (output->fusion.is_on && route->sink)
        processing.max_depth =
            depth_range_find(&frame->rgbd.depth, &frame->sample, &processing, output->voxel).metres;
    processing.drops_movers &= route->is_tracked;
    frame_prepare(frame, &worker->queue, &processing);
}

static FrameStatus find_pose(const Route *route, Worker *worker, Error *error)
{
    if (!route->tracking)
        return FRAME_CONVERTED;
    if (route->is_tracked)
        return tracking_recall(route->tracking, &worker->frame, true, error);
    return tracking_follow(route->tracking, &worker->crew->frames, &worker->frame,
                           route->sink != NULL, error);
}

/* False if only the frame's pose is wanted. */
static bool wants_cloud(const Route *route, const FrameInfo *info)
{
    Product product = route->settings->output.product;
    return route->sink &&
           (product == PRODUCT_FILE_PER_FRAME ? info->output != NULL : product != PRODUCT_POSES);
}

static FrameStatus convert(const Route *route, Worker *worker, Error *error)
{
    const Settings *settings = route->settings;
    Frame *frame = &worker->frame;
    frame->may_be_photo = route->sink && settings->output.fusion.texture_side > 0;
    if (!worker_load(worker, settings, error))
        return FRAME_FAILED;
    if (route->sample)
        sample_offer(route->sample, frame, &settings->processing);
    frame_end_step(frame, "read and decode");
    if (!worker_await_device(worker, error))
        return FRAME_FAILED;
    frame->step_start = clock_seconds();
    PlaceChoices place = settings->place;
    if (wants_cloud(route, &frame->info) && floor_is_per_frame(worker->crew->plan) &&
        !floor_find_in_frame(worker, settings, &place, error))
        return FRAME_FAILED;
    prepare_on_device(route, worker);

    /* A scene is known by its given poses, so that --skip-existing need not track it. */
    bool is_scene = settings->output.product == PRODUCT_SCENE;
    if (route->sink && is_scene)
        fingerprint_loaded_frame(settings, frame);
    FrameStatus status = find_pose(route, worker, error);
    if (route->sink) /* else the report is to say if the frame came with a pose */
        frame->info.lacks_pose = status == FRAME_LOST;
    if (status == FRAME_CONVERTED) {
        frame_place(frame, &place);
        status =
            notes_settle(&frame->notes, settings->source.stated, error) ? status : FRAME_FAILED;
    }
    if (route->sink && !is_scene)
        fingerprint_loaded_frame(settings, frame);
    /* A tracked frame's old file can be judged only now that the pose is known. */
    if (route->tracking && route->sink && status == FRAME_CONVERTED)
        status = check_existing(settings, worker, error);
    if (status == FRAME_CONVERTED && wants_cloud(route, &frame->info))
        return put_in_sink(route, worker, error);

    /* The device may still be reading the frame's images. */
    Error later;
    bool is_finished = queue_finish(&worker->queue, status == FRAME_FAILED ? &later : error);
    return is_finished ? status : FRAME_FAILED;
}

/* Why the frame failed in an earlier pass, or NULL. */
static const char *earlier_failure(const Route *route, const Frame *frame)
{
    return route->is_tracked ? tracking_failure(route->tracking, frame->sequence) : NULL;
}

static FrameStatus convert_or_skip(const Route *route, Worker *worker, Error *error)
{
    const Settings *settings = route->settings;
    Frame *frame = &worker->frame;
    const FrameInfo *info = &frame->info;
    frame->step_start = clock_seconds();
    if (!check_frame(frame, settings, error) || !frame_locate(&frame->info, &frame->notes, error))
        return FRAME_FAILED;
    if (earlier_failure(route, frame)) {
        error_set(error, ERROR_INPUT, "%s", earlier_failure(route, frame));
        return FRAME_FAILED;
    }
    if (info->lacks_pose && !route->tracking) {
        error_set(error, ERROR_INPUT, "%s: %s has no finite pose for its time, number or name",
                  info->depth.name, info->pose_source);
        return FRAME_UNPOSED;
    }
    if (route->is_tracked && !wants_cloud(route, info)) {
        FrameStatus status = tracking_recall(route->tracking, frame, false, error);
        frame->rgbd = (RgbdCamera){0}; /* it is still that of some other frame */
        frame->info.lacks_pose = status == FRAME_LOST;
        return status;
    }
    /* The tracker needs every frame, for the sake of those after it. */
    if (route->tracking)
        return convert(route, worker, error);
    FrameStatus status = check_existing(settings, worker, error);
    if (status != FRAME_CONVERTED || !wants_cloud(route, info))
        return status;
    return convert(route, worker, error);
}

bool route_write_empty(Sink *sink, Frame *frame, Error *error)
{
    frame->cloud = (Cloud){.layout = style_layout(&frame->style, frame_is_colored(&frame->info))};
    frame->provenance.is_known = true;
    return sink_write_frame(sink, frame, error);
}

/* Among many files, an old cloud must not pass for that of a frame that gives none now. */
static bool empty_old_cloud(Sink *sink, Worker *worker, Error *error)
{
    Frame *frame = &worker->frame;
    if (frame->info.repeats_output && !await_turn(worker, error))
        return false;
    if (!resume_has_cloud(frame->info.output))
        return true;
    notes_add(&frame->notes, NOTE_WARNING_ONCE, "%s is emptied, as its frame gives no point now",
              frame->info.output);
    return route_write_empty(sink, frame, error);
}

static void fill_report(FrameReport *report, const Frame *frame, const Route *route)
{
    const Cloud *cloud = &frame->cloud;
    bool is_converted = report->status == FRAME_CONVERTED;
    /* An organized cloud also has records for missing points. */
    bool has_dense_cloud = cloud->records && !cloud->grid_width;
    size_t points = has_dense_cloud ? cloud->point_count : counts_points(&frame->counts);
    report->info = frame->info;
    report->notes = frame->notes;
    report->failed_earlier = earlier_failure(route, frame) != NULL;
    report->points =
        is_converted && (!route->sink || wants_cloud(route, &frame->info)) ? points : 0;
    report->faces = is_converted ? cloud->face_count : 0;
    report->rgbd = frame->rgbd;
    report->counts = frame->counts;
    report->depth_checksum = frame->depth.checksum;
    report->provenance = frame->provenance;
    report->is_staged = frame->device.depth || frame->device.red;
}

static bool lacks_own_file(const Settings *settings, const FrameInfo *info, FrameStatus status)
{
    if (settings->output.product == PRODUCT_SCENE || status == FRAME_CONVERTED ||
        status == FRAME_EXISTS)
        return false;
    return (status != FRAME_EMPTY && status != FRAME_EMPTIED) || !may_be_emptied(settings, info);
}

/*
 * True if the frame has depth but no pose; a blank frame needs none. A frame that was skipped for
 * want of a given pose is read here, to tell which it is.
 */
static bool is_unplaced(Frame *frame, FrameStatus status, const Settings *settings)
{
    if (status != FRAME_UNPOSED)
        return status == FRAME_LOST && counts_points(&frame->counts) > 0;
    frame->info.color = (EncodedImage){0};
    return !frame_load(frame, &settings->load, &settings->processing, &(Error){0}) ||
           frame->sample.count > 0;
}

void route_frame(void *context, Worker *worker, FrameReport *report)
{
    const Route *route = context;
    const Settings *settings = route->settings;
    Frame *frame = &worker->frame;
    Error *error = &report->error;
    report->status = convert_or_skip(route, worker, error);
    if (!route->sink) {
        fill_report(report, frame, route);
        return;
    }

    bool gave_no_file = lacks_own_file(settings, &frame->info, report->status);
    if (gave_no_file)
        output_abandon(frame->info.output);
    bool empties = gave_no_file && settings->output.product == PRODUCT_FILE_PER_FRAME &&
                   report->status != FRAME_FAILED;
    if (empties && !empty_old_cloud(route->sink, worker, error))
        report->status = FRAME_FAILED;
    report->leaves_stale_file = gave_no_file && !empties && resume_has_cloud(frame->info.output);
    fill_report(report, frame, route);
    report->is_unplaced = is_unplaced(frame, report->status, settings);
}
