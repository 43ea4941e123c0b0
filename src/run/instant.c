#include "run/instant.h"

#include "resume/resume.h"

typedef struct {
    FrameInfo info;
    const Settings *settings;
    Sink *sink;
    Summary sums;
} Instant;

static void add_counts(PixelCounts *sum, const PixelCounts *more)
{
    if (counts_points(more) > 0) {
        sum->nearest = counts_points(sum) ? fminf(sum->nearest, more->nearest) : more->nearest;
        sum->farthest = fmaxf(sum->farthest, more->farthest);
    }
    for (int status = 0; status < PIXEL_STATUS_COUNT; status++)
        sum->pixels[status] += more->pixels[status];
}

/* Stops at the first frame that fails or has no pose, as the cloud would lack it. */
static FrameStatus add_frames(Instant *instant, Worker *worker, FrameReport *report)
{
    Route route = {.settings = instant->settings, .sink = instant->sink};
    Frame *frame = &worker->frame;
    for (size_t i = 0; i < instant->info.instant_size; i++) {
        FrameReport own;
        frame->info = instant->info.instant[i];
        route_frame(&route, worker, &own);
        frame_clear(frame);
        instant->info.instant[i] = own.info;
        notes_add_all(&report->notes, &own.notes);
        summary_add(&instant->sums, &own);
        if (i == 0 || own.status == FRAME_CONVERTED)
            report->rgbd = own.rgbd;
        add_counts(&report->counts, &own.counts);
        if (own.status == FRAME_FAILED || own.status == FRAME_UNPOSED) {
            report->error = own.error;
            report->is_unplaced = own.status == FRAME_UNPOSED;
            return own.status;
        }
    }
    const size_t *frames = instant->sums.frames;
    return frames[FRAME_CONVERTED] ? FRAME_CONVERTED
           : frames[FRAME_EMPTIED] ? FRAME_EMPTIED
                                   : FRAME_EMPTY;
}

static FrameStatus write_instant(Instant *instant, Worker *worker, FrameReport *report)
{
    Sink *sink = instant->sink;
    Totals *totals = &instant->sums.totals;
    Error *error = &report->error;
    bool is_done = false;
    if (!resume_instant_is_done(instant->settings, &instant->info, &is_done, &report->notes, error))
        return FRAME_FAILED;
    if (is_done)
        return FRAME_EXISTS;
    bool is_open = sink->state ? sink_reopen(sink, error) : sink_open(sink, error);
    FrameStatus status = is_open ? add_frames(instant, worker, report) : FRAME_FAILED;
    if (status != FRAME_CONVERTED)
        return status;
    if (!sink->kind->finish(sink, totals, &worker->queue, error) ||
        !cloud_outputs_commit(&sink->outputs, &(Output){0}, error))
        return FRAME_FAILED;
    report->points = totals->points;
    report->faces = totals->faces;
    return FRAME_CONVERTED;
}

static void start_scene(InstantScene *scene, const Route *route, int slot)
{
    Settings *settings = &scene->settings;
    *settings = *route->settings;
    settings->output.product = PRODUCT_SCENE;
    settings->output.tells_bounds = false;
    settings->source.frames = ALL_FRAMES;
    scene->sink = (Sink){.choices = &settings->output,
                         .temp_files = route->sink->temp_files,
                         .slots = slot + 1,
                         .is_private = true};
}

void route_instant(void *context, Worker *worker, FrameReport *report)
{
    const InstantRoute *shared = context;
    const Route *route = shared->route;
    Frame *frame = &worker->frame;
    InstantScene *scene = &shared->scenes[frame->slot];
    OutputChoices *output = &scene->settings.output;
    if (!scene->sink.state)
        start_scene(scene, route, frame->slot);
    Instant instant = {.info = frame->info, .settings = &scene->settings, .sink = &scene->sink};
    output->path = frame->info.output;
    scene->sink.notes = &report->notes;
    *report = (FrameReport){.info = frame->info, .notes = frame->notes};
    frame->notes.count = 0;
    report->status = write_instant(&instant, worker, report);
    bool has_no_file = report->status != FRAME_CONVERTED && report->status != FRAME_EXISTS;
    if (has_no_file)
        sink_close(&scene->sink); /* it may hold a part of this instant */

    /* An old cloud must not pass for that of an instant that gives none now. */
    bool is_stale = has_no_file && resume_has_cloud(output->path);
    report->leaves_stale_file = is_stale && report->status == FRAME_FAILED;
    frame->style = output->path_style;
    if ((report->status == FRAME_EMPTIED || (is_stale && report->status != FRAME_FAILED)) &&
        !route_write_empty(route->sink, frame, &report->error))
        report->status = FRAME_FAILED;
}
