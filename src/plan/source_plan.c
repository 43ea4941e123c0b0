#include "plan/source_plan.h"

#include "base/file.h"
#include "guard/shared_folder.h"
#include "plan/trial.h"

static bool check_has_frames(const Source *source, Error *error)
{
    size_t count = source->recording.count;
    long first = source->choices->frames.first;
    if (source_is_stream(source) || (size_t)first < count)
        return true;
    if (count == 0 && source->choices->list)
        return fail(error, "%s: it lists no frame; expected DEPTH<tab>COLOR<tab>OUTPUT lines",
                    file_label(source->choices->list));
    return fail(error, "--frames starts at %ld, but there are %zu frames, counted from 0", first,
                count);
}

/* A chosen limit: of 640x480 frames, it is about ten million points, which MeshLab still turns. */
enum { VIEWED_FRAMES_MAX = 32 };

static bool check_viewable(const Source *source, Error *error)
{
    return (!source_is_stream(source) && source->total <= VIEWED_FRAMES_MAX) ||
           fail_usage(
               error,
               "--view shows up to %d frames as they are; choose some, as with --frames 0:5, "
               "or add --fuse or --merge",
               VIEWED_FRAMES_MAX);
}

/* The list of a dry run must give the clouds that the run would. */
static bool check_listable(const Source *source, Error *error)
{
    const Recording *recording = &source->recording;
    const SourceChoices *choices = source->choices;
    return recording->folder_count == 0 || recording->frames->problem || choices->camera_given ||
           choices->stated & STATED_AS_GIVEN || recording->frames->camera.read ||
           homes_check_alone(recording->frames, choices, error);
}

bool source_plan_open(SourcePlan *plan, const Settings *settings, Notes *notes, Error *error)
{
    plan->settings = settings;
    if (!source_open(&plan->source, &settings->source, notes, error) ||
        !output_names_open(&plan->outputs, settings, &plan->source, error))
        return false;
    /* Every frame is named, chosen or not, so that no two shards can share a file. */
    const Recording *recording = &plan->source.recording;
    for (size_t i = 0; i < recording->count; i++)
        if (!output_names_add_frame(&plan->outputs, &recording->frames[i], notes, error))
            return false;
    const OutputChoices *output = &settings->output;
    bool fills_folder =
        settings->source.recording && output->product == PRODUCT_FILE_PER_FRAME && output->path;
    bool reads_frames = !settings->is_dry_run &&
                        (settings_match_frames(settings) || output->product != PRODUCT_POSES);
    return output_names_check_run(&plan->outputs, error) &&
           check_has_frames(&plan->source, error) &&
           (!output->is_only_for_viewer || check_viewable(&plan->source, error)) &&
           (!settings->source.recording || !reads_frames ||
            trial_settle_defaults(&plan->source, settings, error)) &&
           (!settings->is_dry_run || settings->source.is_rig ||
            check_listable(&plan->source, error)) &&
           (!fills_folder || shared_folder_check(output->path, recording->frames, recording->count,
                                                 &settings->source.frames, error));
}

/* Does for a stream's frame what source_plan_open does for all frames at once. */
static bool add_streamed_frame(SourcePlan *plan, FrameInfo *frame, Notes *notes, Error *error)
{
    bool ok = frame->problem ||
              (output_names_add_frame(&plan->outputs, frame, notes, error) &&
               source_match(&plan->source, notes, error)) ||
              recording_fail_frame(&plan->source.recording, frame, error);
    /* If the merge or the preview would replace this frame's image, the whole run must stop. */
    return ok && output_names_check_run(&plan->outputs, error);
}

NextResult source_plan_next(SourcePlan *plan, const atomic_bool *stop, FrameInfo *frame,
                            Notes *notes, Error *error)
{
    bool is_stream = source_is_stream(&plan->source);
    /* No cloud or preview replaces an image anyway. Only a dump needs earlier inputs remembered. */
    if (is_stream && !plan->settings->dump_folder)
        guard_forget_inputs(&plan->outputs.guard);
    FrameInfo *next;
    NextResult result = source_next(&plan->source, stop, &next, error);
    if (result != NEXT_FRAME)
        return result;
    if (is_stream && !add_streamed_frame(plan, next, notes, error))
        return NEXT_FAILED;
    *frame = *next;
    bool ok = frame->problem ||
              (output_names_check_frame(&plan->outputs, frame, error) &&
               source_complete(&plan->source, frame, notes, error)) ||
              recording_fail_frame(&plan->source.recording, frame, error);
    return ok ? NEXT_FRAME : NEXT_FAILED;
}

void source_plan_close(SourcePlan *plan)
{
    output_names_close(&plan->outputs);
    source_close(&plan->source);
}
