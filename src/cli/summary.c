#include "cli/summary.h"

#include "base/clock.h"
#include "base/output.h"
#include "base/vector.h"
#include "cli/messages.h"
#include "resume/resume.h"

/* The name that starts the summary: the output, or the input if the output has no name. */
static const char *subject_of(const Settings *settings)
{
    const OutputChoices *output = &settings->output;
    const char *names[] = {output->path, output->preview, output->poses};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i] && !path_is_stdio(names[i]))
            return names[i];
    return settings_input(settings);
}

void summary_print_already_there(const Command *command)
{
    const OutputChoices *output = &command->settings.output;
    const char *missed = "";
    if (output_is_shown(output) || command->settings.dump_folder)
        missed = ", so nothing is done for --preview, --view or --dump-stages";
    else if (output->poses && output->product == PRODUCT_SCENE)
        missed = ", so no poses are saved";
    if (!command->quiet)
        log_line("%s: already there%s%s", output->path, missed,
                 *missed ? "; leave out --skip-existing" : "");
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Frames that the tracker lost have a clause of their own. */
static void add_other_frames(Phrase *line, const Summary *summary)
{
    static const char *const words[FRAME_STATUS_COUNT] = {[FRAME_EMPTY] = "empty",
                                                          [FRAME_EMPTIED] = "with no point left",
                                                          [FRAME_EXISTS] = "already there",
                                                          [FRAME_UNPOSED] = "without a pose",
                                                          [FRAME_FAILED] = "failed"};
    const char *lead = "; other frames:";
    for (int status = 0; status < FRAME_STATUS_COUNT; status++) {
        if (words[status] && summary->frames[status]) {
            phrase_add(line, "%s %zu %s", lead, summary->frames[status], words[status]);
            lead = ",";
        }
    }
}

/* After the result, each clause counts one thing: frames, pixels or faces. */
static Phrase describe_totals(const Reporter *reporter, const Summary *summary,
                              bool gave_only_poses)
{
    const Command *command = reporter->command;
    const OutputChoices *output = &command->settings.output;
    const Totals *totals = &summary->totals;
    size_t converted = summary->frames[FRAME_CONVERTED], colorless = summary->colorless_frames;
    Phrase line =
        gave_only_poses ? (Phrase){"poses"} : describe_counts(totals->points, totals->faces);
    size_t cameras = reporter->plan->rig.camera_count;
    phrase_add(&line, " from %zu %s%s", converted,
               cameras && output->product == PRODUCT_FILE_PER_FRAME ? "instant" : "frame",
               plural(converted));
    if (cameras)
        phrase_add(&line, " of %zu cameras", cameras);
    if (reporter->recordings)
        phrase_add(&line, " of %zu recording%s", reporter->recordings,
                   plural(reporter->recordings));
    add_other_frames(&line, summary);
    if (colorless && colorless < converted)
        phrase_add(&line, "; %zu frame%s without colour", colorless, plural(colorless));
    /* A voxel takes its colour from those of its points that have one. */
    PixelCounts counts = summary->counts;
    if (output->voxel > 0 && !command->verbose)
        counts.pixels[PIXEL_UNCOLORED] = 0;
    phrase_add(&line, "%s%s", describe_losses(&counts, command->verbose).text,
               describe_dropped_faces(&totals->dropped).text);
    if (output->product == PRODUCT_SCENE && totals->provenance.is_partial && converted)
        phrase_add(&line, "; marked as partial");
    double seconds = clock_seconds() - reporter->start;
    if (command->verbose)
        phrase_add(&line, "; %.2f s, %.1f frames/s", seconds, (double)converted / seconds);
    return line;
}

static void print_result(const Reporter *reporter, const Summary *summary)
{
    const Command *command = reporter->command;
    const SourceChoices *source = &command->settings.source;
    const OutputChoices *output = &command->settings.output;
    size_t converted = summary->frames[FRAME_CONVERTED];
    if (source->depth && summary->frames[FRAME_EXISTS])
        summary_print_already_there(command);
    if (source->depth && !converted)
        return;
    bool is_scene = output->product == PRODUCT_SCENE;
    bool gave_only_poses =
        output->poses && !is_scene && !output->path && summary->totals.points == 0;
    bool is_only_frames_own =
        source->depth && !gave_only_poses && !(is_scene && output_holds_scene(output));
    Phrase line = is_only_frames_own ? reporter->only_frame
                                     : describe_totals(reporter, summary, gave_only_poses);
    const double *size = summary->totals.size;
    if (vector_length(size) > 0)
        phrase_add(&line, "; %s", describe_size(size).text);
    if (converted && summary->colorless_frames == converted && !gave_only_poses)
        phrase_add(&line, "; no colour");
    if (command->settings.tracks)
        phrase_add(&line, "; %s", lost_frames_summary(&reporter->lost).text);
    if (summary->refinement.is_dropped)
        phrase_add(&line,
                   "; the phone's poses are used as they are, as refining would move them too far");
    else if (summary->refinement.is_known)
        phrase_add(&line, "; the given poses were refined by about %.1f cm and %.1f degrees",
                   100 * summary->refinement.metres, summary->refinement.degrees);
    if (*reporter->first_camera.text)
        phrase_add(&line, "; %s%s", source->roots && reporter->has_other_cameras ? "at first " : "",
                   reporter->first_camera.text);
    if (command->verbose || command->settings.profile || summary->device.may_be_second_best)
        phrase_add(&line, "; device %s", summary->device.name);
    log_line("%s: %s",
             *reporter->only_output.text ? reporter->only_output.text
                                         : subject_of(&command->settings),
             line.text);
}

static void warn_about_old_files(const Reporter *reporter, const Summary *summary)
{
    const SourceChoices *source = &reporter->command->settings.source;
    const OutputChoices *output = &reporter->command->settings.output;
    size_t frames = 0;
    for (int status = 0; status < FRAME_STATUS_COUNT; status++)
        frames += summary->frames[status];
    if (frames == 0)
        log_line("warning: nothing was done: %s%s",
                 source->frames.shard_count > 1 || source->frames.first > 0
                     ? "--shard and --frames leave no frame"
                     : "the list named no frame",
                 output->product != PRODUCT_SCENE && source->depth && resume_has_cloud(output->path)
                     ? "; the old cloud still stands"
                     : "");
    bool is_drawn = summary->frames[FRAME_CONVERTED] ||
                    (summary->frames[FRAME_EMPTIED] && output->product != PRODUCT_SCENE);
    if (!is_drawn && output_replaces_file(output->preview))
        log_line("warning: the old %s still stands", output->preview);
}

static void explain_no_result(const Settings *settings, const Summary *summary)
{
    const OutputChoices *output = &settings->output;
    bool is_emptied = summary->frames[FRAME_EMPTIED] > 0;
    /* A lone frame has said what is wrong with it. */
    if (!settings->source.depth || is_emptied)
        log_line("%s: no frame gave %s; check %s", settings_input(settings),
                 output->product == PRODUCT_POSES ? "a pose" : "any point",
                 is_emptied ? "--crop, --mask-id and the masks"
                            : "the images, the depth options and the poses");
    if (output->product == PRODUCT_SCENE && resume_has_cloud(output->path))
        log_line("the old %s still stands", output->path);
    if (output_replaces_file(output->poses))
        log_line("the old %s still stands", output->poses);
}

static void print_profile(const Profile *profile)
{
    fprintf(stderr, "%-34s %-7s %8s %12s %10s\n", "stage", "clock", "calls", "total ms", "mean ms");
    for (const ProfileStage *stage = profile->stages; stage < profile->stages + profile->count;
         stage++)
        fprintf(stderr, "%-34s %-7s %8ld %12.3f %10.4f\n", stage->name,
                stage->on_device ? "device" : "host", stage->calls, stage->seconds * 1e3,
                stage->seconds * 1e3 / (double)stage->calls);
}

void summary_print(Reporter *reporter, const Summary *summary, bool finished)
{
    const Command *command = reporter->command;
    const size_t *frames = summary->frames;
    progress_erase(&reporter->progress);
    reporter_enter_recording(reporter, NULL);
    reporter_notes(reporter, &summary->notes);
    if (!finished)
        return;
    bool is_error = summary->outcome == OUTCOME_NOTHING || summary->lacks_many_poses;
    if (*reporter->first_unposed.text && (!command->quiet || is_error))
        log_line("%sframes skipped for want of a pose: %zu, the first %s",
                 is_error ? "" : "warning: ", frames[FRAME_UNPOSED], reporter->first_unposed.text);
    if (frames[FRAME_LOST] && summary->lacks_many_poses && !command->settings.source.depth)
        lost_frames_explain(&reporter->lost);
    if (!command->quiet) {
        warn_about_old_files(reporter, summary);
        print_result(reporter, summary);
    }
    if (summary->outcome == OUTCOME_NOTHING)
        explain_no_result(&command->settings, summary);
    if (command->settings.profile)
        print_profile(&summary->profile);
}
