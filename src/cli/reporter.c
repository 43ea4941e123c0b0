#include "cli/reporter.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "cli/json_line.h"
#include "cli/messages.h"

/* A chosen bound on memory and search time. Topics beyond it may be logged more than once. */
enum { REMEMBERED_MAX = 64 };

/* True the first time that it is called with this `topic`. */
static bool is_first_mention(Reporter *reporter, const char *topic)
{
    Error ignored; /* at worst it is logged twice */
    for (size_t i = 0; i < reporter->logged.count; i++)
        if (strcmp(reporter->logged.strings[i], topic) == 0)
            return false;
    if (reporter->logged.count < REMEMBERED_MAX)
        pool_format(&reporter->logged, &ignored, "%s", topic);
    return true;
}

static void log_once(Reporter *reporter, NoteLevel level, const char *topic, const char *text)
{
    const Command *command = reporter->command;
    if (command->quiet ||
        (level == NOTE_DETAIL && !command->verbose && !command->settings.is_dry_run) ||
        !is_first_mention(reporter, topic))
        return;
    progress_erase(&reporter->progress);
    const char *recording =
        reporter->recording && !strstr(text, reporter->recording) ? reporter->recording : "";
    log_line("%s%s%s%s", level >= NOTE_WARNING ? "warning: " : "", recording,
             *recording ? ": " : "", text);
}

void reporter_notes(Reporter *reporter, const Notes *notes)
{
    for (int i = 0; i < notes->count; i++) {
        NoteLevel level = notes->items[i].level;
        const char *text = notes->items[i].text;
        log_once(reporter, level, level == NOTE_WARNING_ONCE ? notes->items[i].format : text, text);
    }
}

void report_notes(const Command *command, const Notes *notes)
{
    Reporter reporter = {.command = command};
    reporter_notes(&reporter, notes);
    reporter_free(&reporter);
}

/* Equal for messages that differ only in the frames' names and in numbers. */
static uint64_t cause_of(const FrameReport *report)
{
    const FrameInfo *frame = &report->info;
    const char *names[] = {frame->depth.name, frame->color.name, frame->mask.name,
                           frame->labels.name, frame->output};
    uint64_t hash = 0;
    for (const char *at = report->error.message; *at;) {
        size_t skipped = 0;
        for (size_t i = 0; i < COUNT_OF(names); i++)
            skipped = names[i] && starts_with(at, names[i]) ? strlen(names[i]) : skipped;
        if (!skipped && !isdigit((unsigned char)*at) && *at != '.')
            hash = hash_bytes(hash, at, 1);
        at += skipped ? skipped : 1;
    }
    return hash;
}

/* True if the frame fails as all before it did. At the first that does not, it logs their count. */
static bool repeats_failure(Reporter *reporter, const FrameReport *report)
{
    if (reporter->has_other_outcome)
        return false;
    bool has_failed = report->status == FRAME_FAILED && report->error.kind == ERROR_INPUT;
    uint64_t cause = has_failed ? cause_of(report) : 0;
    if (has_failed && (reporter->alike_failures == 0 || cause == reporter->common_cause)) {
        reporter->common_cause = cause;
        return reporter->alike_failures++ > 0;
    }
    reporter->has_other_outcome = true;
    if (reporter->alike_failures > 1) {
        progress_erase(&reporter->progress);
        log_line("the same holds for the first %zu frames, up to the one before %s",
                 reporter->alike_failures, report->info.depth.name);
    }
    return false;
}

bool reporter_enter_recording(Reporter *reporter, const char *path)
{
    if (path == reporter->recording)
        return false;
    reporter->alike_failures = 0;
    reporter->has_other_outcome = false;
    reporter->recording = path;
    reporter->recordings += path != NULL;
    pool_free(&reporter->logged);
    return true;
}

static Phrase describe_camera(const FrameReport *report, bool in_full)
{
    const FrameInfo *frame = &report->info;
    Phrase phrase = {""};
    if (!in_full && report->rgbd.source == frame->camera.stated_in)
        phrase_add(&phrase, "a camera for each frame, from %s", path_name(frame->camera.stated_in));
    else if (!in_full && report->rgbd.source == frame->camera.file)
        phrase_add(&phrase, "a camera for each frame, from its own %s file",
                   path_suffix(frame->camera.file));
    if (*phrase.text && report->rgbd.scale_assumed && report->rgbd.depth_scale != 1)
        phrase_add(&phrase, " (%g units/m by default)", report->rgbd.depth_scale);
    return *phrase.text ? phrase : describe_cameras(&report->rgbd, in_full);
}

/* The first frame's camera goes in the summary. A different one is logged when it first appears. */
static void report_camera(Reporter *reporter, const FrameReport *report)
{
    const Command *command = reporter->command;
    Phrase camera = describe_camera(report, command->verbose);
    if (!*reporter->first_camera.text) {
        reporter->first_camera = camera;
        reporter->only_frame = describe_frame(report, command->verbose);
        if (command->settings.source.depth &&
            command->settings.output.product == PRODUCT_FILE_PER_FRAME)
            phrase_add(&reporter->only_output, "%s", report->info.output);
        if (command->verbose)
            phrase_add(&reporter->only_frame, "; %s", report->is_staged ? "staged" : "direct");
    } else if (strcmp(camera.text, reporter->first_camera.text) != 0) {
        Phrase line = {""};
        reporter->has_other_cameras = true;
        phrase_add(&line, "%s: %s", report->info.depth.name, camera.text);
        log_once(reporter, command->settings.source.is_rig ? NOTE_DETAIL : NOTE_INFO, camera.text,
                 line.text);
    }
}

static void report_converted(Reporter *reporter, const FrameReport *report)
{
    const Command *command = reporter->command;
    report_camera(reporter, report);
    if (command->verbose && !command->quiet && !command->settings.source.depth && report->points) {
        progress_erase(&reporter->progress);
        log_line("%s: %s", report->info.instant ? report->info.output : report->info.depth.name,
                 describe_frame(report, true).text);
    }
}

/* An array's columns have no names, so a loader cannot tell that colour is missing from some. */
static void check_columns(Reporter *reporter, const FrameReport *report)
{
    const OutputChoices *output = &reporter->command->settings.output;
    const FrameInfo *frame = &report->info;
    if (output->product != PRODUCT_FILE_PER_FRAME || !frame->output ||
        format_of_path(frame->output) != &npy_format)
        return;
    bool *gave = reporter->gave_arrays, has_color = frame_is_colored(frame);
    if (!gave[has_color] && gave[!has_color]) {
        Phrase line = {""};
        phrase_add(&line,
                   "the arrays differ in width: %s has %s, unlike those before it; convert frames "
                   "of one kind together",
                   frame->output, has_color ? "colour" : "no colour");
        log_once(reporter, NOTE_WARNING, line.text, line.text);
    }
    gave[has_color] = true;
}

static void report_emptied(Reporter *reporter, const FrameReport *report)
{
    static const char topic[] = "no point is left";
    Phrase line = {""};
    phrase_add(&line, "%s: %s, so its cloud is empty%s", file_label(report->info.depth.name), topic,
               describe_losses(&report->counts, false).text);
    if (reporter->command->settings.output.product != PRODUCT_SCENE)
        log_once(reporter, NOTE_WARNING_ONCE, topic, line.text);
}

static void report_unconverted(Reporter *reporter, const FrameReport *report, const char *reason)
{
    const Command *command = reporter->command;
    const char *output = report->info.output;
    /* An error that stops the run is not printed here, but once at the end. */
    bool is_error = report->status == FRAME_FAILED ? report->error.kind == ERROR_INPUT
                                                   : command->settings.source.depth != NULL;
    if (is_error || (report->status == FRAME_EMPTY && !command->quiet)) {
        progress_erase(&reporter->progress);
        if (report->leaves_stale_file)
            log_line("%s%s; the old %s still stands", is_error ? "" : "warning: ", reason, output);
        else
            log_line("%s%s", is_error ? "" : "warning: ", reason);
    } else if (report->status == FRAME_UNPOSED && !*reporter->first_unposed.text) {
        phrase_add(&reporter->first_unposed, "%s", reason);
    }
    /* The summary counts skipped frames, but comes too late for a pipe or for many recordings. */
    if (reporter->plan->is_open_ended &&
        (report->status == FRAME_UNPOSED || report->status == FRAME_LOST))
        log_once(reporter, NOTE_WARNING_ONCE, "skipped frames", reason);
}

static bool print_json(Reporter *reporter, const FrameReport *report, const char *reason,
                       Error *error)
{
    if (!reporter->command->settings.prints_json)
        return true;
    progress_erase(&reporter->progress);
    /* If standard output was closed from the start (EBADF), still write the clouds. */
    return json_line_print(report, reason, error) || errno == EBADF;
}

/* The program that writes a stream may wait for each frame's line before it sends the next. */
static bool answers_while_tracking(const Reporter *reporter)
{
    return plan_is_stream(reporter->plan);
}

/* Errors are logged at once. A JSON line waits for the next pass, if it can and there will be one.
 */
static bool on_tracked_frame(Reporter *reporter, const FrameReport *report, Error *error)
{
    bool has_failed = report->status == FRAME_FAILED, is_repeat = repeats_failure(reporter, report);
    if (!has_failed && !report->info.recording) /* a recording's notes come when it is converted */
        reporter_notes(reporter, &report->notes);
    if (has_failed && !is_repeat)
        report_unconverted(reporter, report, report->error.message);
    /* A frame that gets no cloud shows its camera only now. A spool's may yet change. */
    if (!has_failed && reporter->command->settings.output.product != PRODUCT_SCENE &&
        !report->info.output && !reporter->plan->spool.temp_files)
        report_camera(reporter, report);
    progress_advance(&reporter->progress);
    bool stops_run = has_failed && report->error.kind != ERROR_INPUT;
    reporter->has_answered = answers_while_tracking(reporter);
    return !(stops_run || reporter->has_answered) ||
           print_json(reporter, report, has_failed ? report->error.message : NULL, error);
}

static bool on_frame(void *context, const FrameReport *report, Error *error)
{
    Reporter *reporter = context;
    if (reporter->pass == PASS_TRACK)
        return on_tracked_frame(reporter, report, error);
    Phrase empty = {""};
    const char *reason = NULL;
    if (report->status == FRAME_EMPTY)
        phrase_add(&empty, "%s: no valid pixel (%s); check the image and the depth options",
                   file_label(report->info.depth.name),
                   describe_losses(&report->counts, true).text + strlen("; "));
    if (report->status != FRAME_CONVERTED && report->status != FRAME_EXISTS &&
        report->status != FRAME_EMPTIED)
        reason = report->status == FRAME_EMPTY ? empty.text : report->error.message;

    /* A recording's first frame carries the notes on the whole recording, even if it failed. */
    bool starts_recording = reporter_enter_recording(reporter, report->info.recording);
    if (starts_recording || report->status != FRAME_FAILED)
        reporter_notes(reporter, &report->notes);
    bool is_repeat = report->failed_earlier || repeats_failure(reporter, report);
    /* A frame of which only the pose was saved has not been read in this pass. */
    if (report->status == FRAME_CONVERTED && counts_points(&report->counts) > 0 &&
        report->rgbd.source)
        report_converted(reporter, report);
    else if (report->status == FRAME_EMPTIED)
        report_emptied(reporter, report);
    else if (reason && !is_repeat)
        report_unconverted(reporter, report, reason);
    if (!reason)
        check_columns(reporter, report);
    lost_frames_add(&reporter->lost, report, &reporter->command->settings.source.frames);
    if (!reporter->has_answered && !print_json(reporter, report, reason, error))
        return false;
    progress_advance(&reporter->progress);
    return true;
}

static void on_pass(void *context, PassKind kind, size_t total)
{
    static const char *const labels[] = {
        [PASS_TRACK] = "tracking ", [PASS_SOLVE] = "solving ", [PASS_CONVERT] = ""};
    Reporter *reporter = context;
    reporter->pass = kind;

    progress_erase(&reporter->progress);
    if (!reporter->command->quiet && !reporter->command->settings.source.depth)
        reporter->progress = progress_begin(labels[kind], total, kind != PASS_SOLVE);
}

static void on_step(void *context)
{
    Reporter *reporter = context;
    progress_advance(&reporter->progress);
}

static void on_notes(void *context, const Notes *notes)
{
    reporter_notes(context, notes);
}

Listener reporter_begin(Reporter *reporter, const Plan *plan)
{
    reporter->plan = plan;
    reporter->start = clock_seconds();
    return (Listener){on_notes, on_pass, on_step, on_frame, reporter};
}

void reporter_free(Reporter *reporter)
{
    pool_free(&reporter->logged);
}
