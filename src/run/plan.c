#include "run/plan.h"

#include <string.h>

#include "image/decode.h"
#include "run/output_names.h"
#include "source/find_calibration.h"
#include "source/layout.h"
#include "source/unused_camera.h"

static bool is_chosen(const PlanChoices *choices, size_t index)
{
    long from_first = (long)index - choices->first;
    return from_first >= 0 && (long)index < choices->end && from_first % choices->step == 0 &&
           from_first / choices->step % choices->shard_count == choices->shard;
}

static bool check_mask(const Plan *plan, FrameInfo *frame, Error *error)
{
    if (plan->masks.count == 0)
        frame->mask = plan->choices->mask;
    return frame->mask || !plan->choices->mask ||
           fail(error, "%s: %s has no mask of this name, number or time; add one",
                frame->depth.path, plan->choices->mask);
}

/* For the frames that the recording now holds: all of them, or the latest from a pipe. */
static bool join_masks_and_poses(Plan *plan, Notes *notes, Error *error)
{
    const PlanChoices *choices = plan->choices;
    return plan->recording.count == 0 ||
           ((plan->masks.count == 0 ||
             recording_join(&plan->recording, &plan->mask_names, choices->mask,
                            choices->max_time_diff, offsetof(FrameInfo, mask), notes, error)) &&
            (!plan->poses.source ||
             poses_join(&plan->poses, &plan->recording, choices->max_time_diff, notes, error)));
}

static bool read_masks(Plan *plan, const char *folder, Error *error)
{
    Entries all = {0};
    bool ok = entries_read_folder(&all, folder, &plan->recording.strings, error);
    FOR_EACH_ENTRY (entry, &all)
        if (words_match_suffix(entry->path, IMAGE_SUFFIXES))
            ok = ok && entries_add(&plan->masks, *entry, error);
    entries_free(&all);
    return ok && series_read(&plan->mask_names, &plan->masks, error) &&
           series_check_keys(&plan->mask_names, error) &&
           (plan->masks.count || fail(error, "%s: no masks in it; expected a PNG a frame", folder));
}

static bool add_frame(Plan *plan, const char *const names[LIST_FIELDS], Error *error)
{
    Recording *recording = &plan->recording;
    Entry depth;
    if (!entry_make(&depth, "", names[LIST_DEPTH], &recording->strings, error))
        return false;
    FrameInfo *frame = recording_add(recording, &depth, error);
    const char *color = names[LIST_COLOR], *output = names[LIST_OUTPUT];
    return frame &&
           (!color || (frame->color = pool_format(&recording->strings, error, "%s", color))) &&
           (!output || (frame->output = pool_format(&recording->strings, error, "%s", output)));
}

/* Closes the list at its end. */
static bool add_listed_frame(Plan *plan, const atomic_bool *stop, Error *error)
{
    ListLine line;
    if (!list_next(&plan->list, stop, &line, error))
        return false;
    if (!line.fields[LIST_DEPTH]) {
        list_close(&plan->list);
        return true;
    }
    Recording *recording = &plan->recording;
    if (!add_frame(plan, (const char *const *)line.fields, error))
        return false;
    FrameInfo *frame = &recording->frames[recording->count - 1];
    return !line.problem ||
           (frame->problem = pool_format(
                &recording->strings, error, "%s: line %d: %s; expected DEPTH<tab>COLOR<tab>OUTPUT",
                plan->list.text.label, plan->list.text.line, line.problem));
}

static bool open_folder(Plan *plan, Notes *notes, Error *error)
{
    const PlanChoices *choices = plan->choices;
    Recording *recording = &plan->recording;
    if (!layout_find_frames(recording, choices->folder, choices->max_time_diff, notes, error))
        return false;
    notes_add(notes, NOTE_DETAIL, "%s: %zu frame%s%s, from %s", choices->folder, recording->count,
              recording->count == 1 ? "" : "s",
              recording->frames->color ? " with colour" : " of depth alone", recording->layout);
    return find_calibration(recording, choices->camera_given, choices->focal_given, notes, error);
}

static bool gather_frames(Plan *plan, Notes *notes, Error *error)
{
    const PlanChoices *choices = plan->choices;
    bool posed = choices->merge || choices->poses.path;
    bool ok = choices->folder ? open_folder(plan, notes, error)
              : choices->list
                  ? list_open(&plan->list, choices->list, error)
                  : add_frame(plan, (const char *[]){choices->depth, choices->color, NULL}, error);
    ok =
        ok && (!posed || poses_open(&plan->poses, &choices->poses, &plan->recording, notes, error));

    if (!plan->list.text.is_pipe || poses_need_every_frame(&plan->poses) ||
        choices->reads_list_first)
        while (ok && plan->list.is_open)
            ok = add_listed_frame(plan, NULL, error);
    return ok;
}

bool plan_open(Plan *plan, const PlanChoices *choices, Notes *notes, Error *error)
{
    plan->choices = choices;
    if (!gather_frames(plan, notes, error) ||
        (choices->mask && path_is_folder(choices->mask) &&
         !read_masks(plan, choices->mask, error)) ||
        !join_masks_and_poses(plan, notes, error) || !outputs_open(plan, notes, error))
        return false;
    const Recording *recording = &plan->recording;
    /* Every frame is named, chosen or not, so that no two shards can share a file. */
    for (size_t i = 0; i < recording->count; i++) {
        if (!outputs_add_frame(plan, &recording->frames[i], notes, error))
            return false;
        plan->total += is_chosen(choices, i);
    }
    if (!outputs_check_run(plan, error))
        return false;
    if (plan->list.is_open) {
        plan->lasting_inputs = plan->guard.input_count;
        plan->lasting_strings = plan->recording.strings;
        plan->recording.strings = (StringPool){0};
    }
    if (plan->list.is_open || (size_t)choices->first < recording->count)
        return true;
    if (recording->count == 0)
        return fail(error, "%s: it lists no frame; expected DEPTH<tab>COLOR<tab>OUTPUT lines",
                    plan->list.text.label);
    return fail(error, "--frames starts at %ld, but there are %zu frames, counted from 0",
                choices->first, recording->count);
}

/* A merged file has colour for all of its points or for none. */
static bool fits_merge(Plan *plan, const FrameInfo *frame, Error *error)
{
    if (!plan->has_given_frame)
        plan->merges_color = frame->color != NULL;
    plan->has_given_frame = true;
    return !plan->choices->merge || plan->merges_color == (frame->color != NULL) ||
           fail(error, "%s: it has %s, unlike the first frame; merge frames of one kind",
                frame->depth.path, frame->color ? "colour" : "no colour");
}

/* A fault here is that frame's alone. */
static bool fail_frame(Plan *plan, FrameInfo *frame, Error *error)
{
    if (error->kind == ERROR_INPUT)
        frame->problem = pool_format(&plan->recording.strings, error, "%s", error->message);
    return frame->problem != NULL;
}

/* Each folder is looked at once in a row, and only until there has been a warning. */
static bool check_for_calibration(Plan *plan, const FrameInfo *frame, Notes *notes, Error *error)
{
    const PlanChoices *choices = plan->choices;
    Path folder = path_folder(frame->depth.path);
    if (choices->folder || choices->camera_given || choices->focal_given ||
        plan->has_warned_of_camera || path_is_standard(frame->depth.path) ||
        strcmp(folder.text, plan->last_searched.text) == 0)
        return true;
    int logged = notes->count;
    plan->last_searched = folder;
    bool ok = warn_of_unused_camera(frame->depth.path, notes, error);
    plan->has_warned_of_camera = notes->count > logged;
    return ok;
}

static bool complete(Plan *plan, FrameInfo *frame, Notes *notes, Error *error)
{
    return frame->problem ||
           (outputs_check_frame(plan, frame, error) && fits_merge(plan, frame, error) &&
            check_mask(plan, frame, error) && check_for_calibration(plan, frame, notes, error) &&
            (!plan->poses.source || poses_assign(&plan->poses, frame, error))) ||
           fail_frame(plan, frame, error);
}

/* What plan_open does for all frames at once. */
static bool add_piped_frame(Plan *plan, FrameInfo *frame, Notes *notes, Error *error)
{
    return frame->problem ||
           (outputs_add_frame(plan, frame, notes, error) &&
            join_masks_and_poses(plan, notes, error)) ||
           fail_frame(plan, frame, error);
}

/* Its images need no guarding once it is gone: only a dump could replace an image unchecked. */
static void forget_piped_frame(Plan *plan)
{
    Recording *recording = &plan->recording;
    recording->count = recording->depths.count = 0;
    if (plan->choices->dump_folder)
        return;
    guard_forget_inputs(&plan->guard, plan->lasting_inputs);
    if (plan->given_from_pipe == PLAN_FRAMES_KEPT) {
        pool_free(&plan->older_strings);
        plan->older_strings = recording->strings;
        recording->strings = (StringPool){0};
        plan->given_from_pipe = 0;
    }
}

bool plan_next(Plan *plan, const atomic_bool *stop, FrameInfo *frame, Notes *notes, Error *error)
{
    Recording *recording = &plan->recording;
    *frame = (FrameInfo){0};
    while ((long)plan->passed < plan->choices->end) {
        bool from_pipe = plan->list.is_open;
        if (from_pipe) {
            forget_piped_frame(plan);
            if (!add_listed_frame(plan, stop, error))
                return false;
        }
        size_t at = from_pipe ? 0 : plan->passed;
        if (at >= recording->count)
            return true;
        if (!is_chosen(plan->choices, plan->passed++))
            continue;
        /* If this frame's image is the preview, it is the whole run that must stop. */
        if (from_pipe && (!add_piped_frame(plan, recording->frames, notes, error) ||
                          !outputs_check_run(plan, error)))
            return false;
        plan->given_from_pipe += from_pipe;
        *frame = recording->frames[at];
        return complete(plan, frame, notes, error);
    }
    return true;
}

void plan_rewind(Plan *plan)
{
    plan->passed = 0;
    plan->has_given_frame = false;
    plan->last_searched = (Path){""};
    plan->has_warned_of_camera = false;
}

void plan_close(Plan *plan)
{
    guard_free(&plan->guard);
    pool_free(&plan->lasting_strings);
    pool_free(&plan->older_strings);
    series_free(&plan->mask_names);
    entries_free(&plan->masks);
    poses_free(&plan->poses);
    list_close(&plan->list);
    recording_free(&plan->recording);
}
