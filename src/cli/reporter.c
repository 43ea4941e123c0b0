#include "cli/reporter.h"

#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "cli/json_line.h"
#include "cli/messages.h"

enum { REMEMBERED_MAX = 64 };

/* True the first time that it is asked about `topic`. */
static bool is_news(Reporter *reporter, const char *topic)
{
    Error ignored; /* at worst it is said twice */
    for (size_t i = 0; i < reporter->said.count; i++)
        if (strcmp(reporter->said.strings[i], topic) == 0)
            return false;
    if (reporter->said.count < REMEMBERED_MAX)
        pool_format(&reporter->said, &ignored, "%s", topic);
    return true;
}

static void say_once(Reporter *reporter, NoteLevel level, const char *topic, const char *text)
{
    const Command *command = reporter->command;
    if (command->quiet || (level == NOTE_DETAIL && !command->verbose && !command->dry_run) ||
        !is_news(reporter, topic))
        return;
    progress_erase(&reporter->progress);
    say("%s%s", level >= NOTE_WARNING ? "warning: " : "", text);
}

void reporter_notes(Reporter *reporter, const Notes *notes)
{
    for (int i = 0; i < notes->count; i++) {
        NoteLevel level = notes->items[i].level;
        const char *text = notes->items[i].text;
        say_once(reporter, level, level == NOTE_FIRST_WARNING ? notes->items[i].format : text,
                 text);
    }
}

static void tell_converted(Reporter *reporter, const FrameReport *report)
{
    const Command *command = reporter->command;
    const Frame *frame = &report->frame;
    reporter_notes(reporter, &report->notes);
    Phrase rig = describe_rig(&report->rig, command->verbose);
    if (command->settings.plan.depth) {
        phrase_add(&reporter->only_frame, "%s; %s", describe_tally(&report->tally).text, rig.text);
        if (command->verbose)
            phrase_add(&reporter->only_frame, "; %s", report->tally.staged ? "staged" : "fused");
        return;
    }
    if (frame->camera.source && !command->verbose && report->rig.source == frame->camera.source) {
        rig = (Phrase){""};
        phrase_add(&rig, "a camera for each frame, from %s", frame->camera.source);
    }
    if (frame->camera_file && report->rig.source == frame->camera_file && !command->verbose)
        rig = (Phrase){"a camera for each frame, from the .xml beside it"};
    say_once(reporter, NOTE_INFO, rig.text, rig.text);
    if (command->verbose && !command->quiet) {
        progress_erase(&reporter->progress);
        say("%s: %s; %s", frame->depth.path, describe_counts(report->points, report->faces).text,
            describe_tally(&report->tally).text);
    }
}

static bool hear(void *context, const FrameReport *report, Error *error)
{
    Reporter *reporter = context;
    const Command *command = reporter->command;
    bool alone = command->settings.plan.depth != NULL;
    Phrase empty = {""};
    const char *reason = NULL;
    if (report->status == FRAME_EMPTY)
        phrase_add(&empty, "%s: no valid pixel (%s); check the image and the depth options",
                   file_label(report->frame.depth.path), describe_tally(&report->tally).text);
    if (report->status != FRAME_CONVERTED && report->status != FRAME_EXISTS)
        reason = report->status == FRAME_EMPTY ? empty.text : report->error.message;

    /* What stops the run is told once, at its end. */
    bool is_error = report->status == FRAME_FAILED ? report->error.kind == ERROR_INPUT : alone;
    if (report->status == FRAME_CONVERTED) {
        tell_converted(reporter, report);
    } else if (reason && (is_error || (report->status == FRAME_EMPTY && !command->quiet))) {
        progress_erase(&reporter->progress);
        say("%s%s", is_error ? "" : "warning: ", reason);
    } else if (report->status == FRAME_UNPOSED && !*reporter->first_unposed.text) {
        phrase_add(&reporter->first_unposed, "%s", reason);
    }
    if (command->json) {
        progress_erase(&reporter->progress);
        if (!json_line_print(report, reason, error))
            return false;
    }
    progress_advance(&reporter->progress);
    return true;
}

Listener reporter_begin(Reporter *reporter, size_t total)
{
    reporter->start = clock_seconds();
    if (!reporter->command->quiet && !reporter->command->settings.plan.depth)
        reporter->progress = progress_begin(total);
    return (Listener){hear, reporter};
}

static const char *destination_of(const Settings *settings)
{
    const char *output = settings->plan.output ? settings->plan.output : settings->preview;
    return path_is_standard(output) ? "standard output"
           : output                 ? output
           : settings->view         ? "to view"
                                    : "done";
}

static void tell_summary(const Reporter *reporter, const Summary *summary)
{
    static const char *const words[FRAME_STATUS_COUNT] = {[FRAME_EMPTY] = "empty",
                                                          [FRAME_EXISTS] = "already there",
                                                          [FRAME_UNPOSED] = "without a pose",
                                                          [FRAME_FAILED] = "failed"};
    const Settings *settings = &reporter->command->settings;
    size_t converted = summary->frames[FRAME_CONVERTED];
    Phrase line = describe_counts(summary->points, summary->faces);
    if (settings->plan.depth && converted) {
        phrase_add(&line, "; %s", reporter->only_frame.text);
    } else if (settings->plan.depth) {
        if (summary->frames[FRAME_EXISTS])
            say("%s: already there", settings->plan.output);
        return;
    } else {
        double seconds = clock_seconds() - reporter->start;
        phrase_add(&line, " from %zu frame%s", converted, converted == 1 ? "" : "s");
        for (int status = FRAME_EMPTY; status < FRAME_STATUS_COUNT; status++)
            if (summary->frames[status])
                phrase_add(&line, ", %zu %s", summary->frames[status], words[status]);
        phrase_add(&line, "; %.2f s, %.1f frames/s", seconds, (double)converted / seconds);
    }
    say("%s: %s; device %s", destination_of(settings), line.text, summary->device.name);
}

static void tell_profile(const Profile *profile)
{
    fprintf(stderr, "%-34s %-7s %8s %12s %10s\n", "stage", "clock", "calls", "total ms", "mean ms");
    for (const ProfileStage *stage = profile->stages; stage < profile->stages + profile->count;
         stage++)
        fprintf(stderr, "%-34s %-7s %8ld %12.3f %10.4f\n", stage->name,
                stage->on_device ? "device" : "host", stage->calls, stage->seconds * 1e3,
                stage->seconds * 1e3 / (double)stage->calls);
}

bool reporter_end(Reporter *reporter, const Summary *summary, bool finished)
{
    const Command *command = reporter->command;
    const PlanChoices *plan = &command->settings.plan;
    const size_t *frames = summary->frames;
    progress_erase(&reporter->progress);
    reporter_notes(reporter, &summary->notes);
    if (!finished)
        return false;
    bool has_result = frames[FRAME_CONVERTED] + frames[FRAME_EXISTS] > 0 ||
                      (frames[FRAME_EMPTY] + frames[FRAME_UNPOSED] == 0 && !plan->merge);
    if (*reporter->first_unposed.text && (!command->quiet || !has_result))
        say("%sframes skipped for want of a pose: %zu, the first %s", has_result ? "warning: " : "",
            frames[FRAME_UNPOSED], reporter->first_unposed.text);
    if (!command->quiet)
        tell_summary(reporter, summary);
    if (!has_result && !plan->depth)
        say("%s: no frame gave any point; check the images, the depth options and the poses",
            plan->folder ? plan->folder : file_label(plan->list));
    if (command->settings.profile)
        tell_profile(&summary->profile);
    return has_result && frames[FRAME_FAILED] == 0;
}

void reporter_free(Reporter *reporter)
{
    pool_free(&reporter->said);
}
