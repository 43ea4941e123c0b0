#include "run/output_names.h"

#include <string.h>

#include "frame/dump.h"

static const char *derived_output(Plan *plan, const char *depth, Error *error)
{
    const char *folder = plan->choices->output, *name = path_name(depth);
    int length = (int)(path_suffix(depth) - name), tail = (int)strlen("_depth");
    if (length > tail && strchr("._", name[length - tail]) &&
        strncasecmp(name + length - tail + 1, "depth", (size_t)tail - 1) == 0)
        length -= tail;
    return pool_format(&plan->recording.strings, error, "%s%s%.*s.%s", folder,
                       *path_name(folder) ? "/" : "", length, name, plan->choices->suffix);
}

static bool name_cloud(Plan *plan, FrameInfo *frame, Error *error)
{
    if (!plan_is_batch(plan->choices)) {
        frame->output = plan->choices->output;
        return true;
    }
    frame->names_output = frame->output != NULL;
    if (frame->problem || (!frame->output && !plan->choices->output))
        return true;
    if (!frame->output && !(frame->output = derived_output(plan, frame->depth.path, error)))
        return false;
    bool is_taken;
    if (!guard_claim(&plan->guard, frame->output, &is_taken, error))
        return error->kind == ERROR_INPUT; /* too long a name, which writing it will tell */
    return !is_taken ||
           fail(error,
                "%s: an earlier frame or output is also written to %s; give each its own name in "
                "the third column of a --list",
                frame->depth.path, frame->output);
}

static bool claim_stage(Plan *plan, const FrameInfo *frame, StageFile stage, bool *is_taken,
                        Error *error)
{
    Path path;
    return path_join(&path, frame->dump_folder, stage_files[stage], error) &&
           guard_claim(&plan->guard, path.text, is_taken, error);
}

/* Each frame of many gets a folder of its own, named as its depth file unless that is taken. */
static bool name_dump_folder(Plan *plan, FrameInfo *frame, Notes *notes, Error *error)
{
    const char *root = plan->choices->dump_folder, *name = path_name(frame->depth.path);
    StringPool *pool = &plan->recording.strings;
    const char *plain = plan->choices->depth ? root
                                             : pool_format(pool, error, "%s/%.*s", root,
                                                           (int)(path_suffix(name) - name), name);
    bool is_taken = true;
    for (int tries = 1; is_taken && (tries == 1 || !plan->choices->depth); tries++) {
        frame->dump_folder = tries == 1 ? plain : pool_format(pool, error, "%s-%d", plain, tries);
        if (!frame->dump_folder || !claim_stage(plan, frame, STAGE_METRES, &is_taken, error))
            return false;
    }
    if (frame->dump_folder != plain)
        notes_add(notes, NOTE_FIRST_WARNING, "%s is another frame's: the stages of %s go to %s",
                  plain, frame->depth.path, frame->dump_folder);
    for (StageFile stage = STAGE_METRES + 1; !is_taken && stage < STAGE_FILE_COUNT; stage++)
        if (!claim_stage(plan, frame, stage, &is_taken, error))
            return false;
    return !is_taken ||
           fail(error,
                "%s: --dump-stages would write over another output there; name another folder",
                frame->dump_folder);
}

bool outputs_add_frame(Plan *plan, FrameInfo *frame, Notes *notes, Error *error)
{
    return guard_add_input(&plan->guard, frame->depth.path, error) &&
           guard_add_input(&plan->guard, frame->color, error) &&
           guard_add_input(&plan->guard, frame->camera_file, error) &&
           name_cloud(plan, frame, error) &&
           (!plan->choices->dump_folder || frame->problem ||
            name_dump_folder(plan, frame, notes, error));
}

static bool add_inputs(Guard *guard, const Entries *files, Error *error)
{
    FOR_EACH_ENTRY (file, files)
        if (!guard_add_input(guard, file->path, error))
            return false;
    return true;
}

/* A depth image that has lost its colour is no frame now, but it may have been one before. */
static bool warn_of_unpaired_clouds(Plan *plan, Notes *notes, Error *error)
{
    const Recording *recording = &plan->recording;
    if (!plan_is_batch(plan->choices) || !plan->choices->output)
        return true;
    for (size_t position = 0, next = 0; position < recording->depths.count; position++) {
        if (next < recording->count && recording->frames[next].position == position) {
            next++;
            continue;
        }
        const char *old = derived_output(plan, recording->depths.items[position].path, error);
        if (!old)
            return false;
        if (path_is_file(old)) {
            notes_add(notes, NOTE_WARNING,
                      "old clouds still stand for depth images that are unpaired now, the first %s",
                      old);
            break;
        }
    }
    return true;
}

bool outputs_open(Plan *plan, Notes *notes, Error *error)
{
    const PlanChoices *choices = plan->choices;
    Guard *guard = &plan->guard;
    bool ok = add_inputs(guard, &plan->recording.side_files, error) &&
              add_inputs(guard, &plan->masks, error) &&
              add_inputs(guard, &plan->poses.files, error) &&
              guard_add_input(guard, plan->poses.trajectory.path, error) &&
              guard_add_input(guard, choices->list, error) &&
              (plan->masks.count || guard_add_input(guard, choices->mask, error));
    for (size_t i = 0; i < COUNT_OF(choices->other_inputs); i++)
        ok = ok && guard_add_input(guard, choices->other_inputs[i], error);

    const char *outputs[] = {choices->prints_json ? "-" : NULL,
                             plan_is_batch(choices) ? NULL : choices->output, choices->preview};
    for (size_t i = 0; ok && i < COUNT_OF(outputs); i++) {
        bool is_taken = false;
        ok = !outputs[i] || guard_claim(guard, outputs[i], &is_taken, error);
        if (ok && is_taken)
            return fail_usage(error, "%s: the cloud, the preview and --json need a file each",
                              outputs[i]);
    }
    return ok && warn_of_unpaired_clouds(plan, notes, error);
}

bool outputs_check_frame(Plan *plan, const FrameInfo *frame, Error *error)
{
    OutputRole role = frame->names_output ? ROLE_LISTED_CLOUD : ROLE_CLOUD;
    bool ok =
        !plan_is_batch(plan->choices) || guard_check(&plan->guard, frame->output, role, error);
    for (StageFile stage = 0; ok && frame->dump_folder && stage < STAGE_FILE_COUNT; stage++) {
        Path path;
        ok = (stage == STAGE_COLOR && !frame->color) ||
             (path_join(&path, frame->dump_folder, stage_files[stage], error) &&
              guard_check(&plan->guard, path.text, ROLE_STAGE, error));
    }
    return ok;
}

bool outputs_check_run(Plan *plan, Error *error)
{
    const PlanChoices *choices = plan->choices;
    return (plan_is_batch(choices) ||
            guard_check(&plan->guard, choices->output, ROLE_CLOUD, error)) &&
           guard_check(&plan->guard, choices->preview, ROLE_PREVIEW, error) &&
           (!choices->prints_json || guard_check(&plan->guard, "-", ROLE_CLOUD, error));
}
