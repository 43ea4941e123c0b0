#include "plan/plan.h"

#include <stdlib.h>
#include <string.h>

#include "plan/tree_settings.h"

struct PlanPart {
    PlanPart *newer;
    const char *recording; /* NULL unless it is a tree's */
    ItemSettings own;      /* likewise unused */
    SourcePlan frames;
    const char *problem; /* NULL, or why it could not be opened */
    size_t first, end;   /* the plan's frames that it has given */
};

static PlanPart *add_part(Plan *plan, Error *error)
{
    PlanPart *part = calloc(1, sizeof *part);
    if (!part) {
        (void)fail_memory(error);
        return NULL;
    }
    part->first = part->end = plan->given;
    *(plan->newest ? &plan->newest->newer : &plan->oldest) = part;
    return plan->newest = part;
}

static void keep_damage(Plan *plan, const SourcePlan *frames)
{
    const char *damage = recording_damage(&frames->source.recording);
    const StringPool *said = &plan->damages;
    plan->is_damaged |= damage != NULL;
    /* The cameras of a rig may share a file. Without memory, the flag still fails the run. */
    if (damage && !(said->count && strcmp(damage, said->strings[said->count - 1]) == 0))
        pool_format(&plan->damages, &(Error){0}, "%s", damage);
}

static void close_oldest(Plan *plan)
{
    PlanPart *part = plan->oldest;
    keep_damage(plan, &part->frames);
    source_plan_close(&part->frames);
    plan->oldest = part->newer;
    plan->newest = plan->oldest ? plan->newest : NULL;
    free(part);
}

static bool apply_ruling(const Plan *plan, size_t index, Source *source, Error *error)
{
    const PlanRuling *found = plan->rulings ? &plan->rulings[index] : &(PlanRuling){0};
    if (found->problem)
        return fail(error, "%s", found->problem);
    source->focal = found->focal;
    return !found->is_ruled || source_obey(source, found->ruling, error);
}

static bool open_recording(Plan *plan, Notes *notes, Error *error)
{
    size_t index = plan->opened++;
    PlanPart *part = add_part(plan, error);
    if (!part)
        return false;
    part->recording = plan->tree->items[index].label;
    plan->lacks_poses = false;
    if (tree_item_settings(plan->tree, index, plan->settings, &part->own, error) &&
        source_plan_open(&part->frames, &part->own.settings, notes, error) &&
        apply_ruling(plan, index, &part->frames.source, error))
        return true;
    plan->lacks_poses = error->lacks_poses;
    tree_item_blame(&plan->tree->items[index], error);
    return error->kind == ERROR_INPUT &&
           (part->problem =
                pool_format(&part->frames.source.recording.strings, error, "%s", error->message));
}

static bool has_any_color(const Recording *recording)
{
    for (size_t i = 0; i < recording->count; i++)
        if (recording->frames[i].color.name)
            return true;
    return false;
}

/*
 * Before recordings share a scene: whether any has colour, if they are tracked, or else whether any
 * has poses. It opens only as many as it takes to tell.
 */
static bool survey_tree(Plan *plan, Error *error)
{
    bool tracks = plan->settings->tracks, is_settled = false;
    for (size_t i = 0; !is_settled && i < plan->tree->count; i++) {
        Source *source;
        if (!plan_lend_source(plan, i, &source, error))
            return false;
        plan->has_colored_recording = tracks && source && has_any_color(&source->recording);
        is_settled = tracks ? plan->has_colored_recording : !plan->lacks_poses;
    }
    plan_rewind(plan);
    return true;
}

bool plan_open(Plan *plan, const Settings *settings, const Tree *tree, Notes *notes, Error *error)
{
    *plan = (Plan){settings, tree, .is_open_ended = tree && !settings->source.is_rig};
    if (settings->source.is_rig) {
        bool ok = rig_open(&plan->rig, settings, tree, notes, error);
        plan->total = plan->rig.total;
        plan->merges_color = plan->rig.has_color || format_is_8d(settings->output.style.format);
        return ok;
    }
    if (tree)
        return !plan_shares_world(plan) || survey_tree(plan, error);
    PlanPart *part = add_part(plan, error);
    if (!part || !source_plan_open(&part->frames, settings, notes, error))
        return false;
    plan->total = part->frames.source.total;
    plan->is_open_ended = source_is_stream(&part->frames.source);
    return true;
}

/*
 * A scene, and the tracker's model, have colour for all of their points or for none, so a frame
 * that lacks the others' colour is painted. On a pipe the first frame decides whether there is
 * colour, and in a tree that is not tracked the first recording. The 8-D points always have colour.
 */
static bool check_fits_merge(Plan *plan, const Recording *recording, FrameInfo *frame, Error *error)
{
    const Settings *settings = plan->settings;
    bool has_color = frame->color.name != NULL, is_8d = format_is_8d(settings->output.style.format);
    if (!plan->knows_color)
        plan->merges_color =
            is_8d || has_color || plan->has_colored_recording || has_any_color(recording);
    plan->knows_color = true;
    if (settings->output.product != PRODUCT_SCENE && !settings->tracks && !is_8d)
        return true;
    frame->needs_color = plan->merges_color;
    frame->lacks_color = frame->needs_color && !has_color;
    return plan->merges_color == frame_is_colored(frame) ||
           fail(error,
                "%s: it has colour, unlike the first frame; start with one that has, or leave out "
                "the colour",
                frame->depth.name);
}

static NextResult next_in(Plan *plan, PlanPart *part, const atomic_bool *stop, FrameInfo *frame,
                          Notes *notes, Error *error)
{
    Recording *recording = &part->frames.source.recording;
    if (part->problem) {
        *frame = (FrameInfo){.depth.name = part->recording,
                             .camera.shared = &recording->calibration,
                             .problem = part->problem};
        return part->end == part->first ? NEXT_FRAME : NEXT_END;
    }
    NextResult result = source_plan_next(&part->frames, stop, frame, notes, error);
    bool ok = result != NEXT_FRAME || frame->problem ||
              check_fits_merge(plan, recording, frame, error) ||
              recording_fail_frame(recording, frame, error);
    return ok ? result : NEXT_FAILED;
}

static NextResult next_in_parts(Plan *plan, const atomic_bool *stop, FrameInfo *frame, Notes *notes,
                                Error *error)
{
    for (int notes_before = notes->count;;) {
        PlanPart *part = plan->newest;
        NextResult result = part ? next_in(plan, part, stop, frame, notes, error) : NEXT_END;
        if (result == NEXT_FRAME) {
            frame->recording = part->recording;
            part->end = ++plan->given;
        }
        if (result != NEXT_END || !plan->tree || plan->opened == plan->tree->count)
            return result;
        notes->count = notes_before; /* those of a recording that has no frame for this shard */
        plan_release(plan, 0);
        if (!open_recording(plan, notes, error))
            return NEXT_FAILED;
    }
}

static void share_landmark(Plan *plan, FrameInfo *frame)
{
    if (frame->problem)
        return;
    if (!plan->has_landmark)
        memcpy(plan->landmark, frame->landmark, sizeof plan->landmark);
    plan->has_landmark = true;
    memcpy(frame->landmark, plan->landmark, sizeof plan->landmark);
}

static NextResult next_from_spool(Plan *plan, size_t index, FrameInfo *frame)
{
    Source *source = &plan->newest->frames.source;
    *frame = plan->spool.frames[index];
    frame->camera.focal = source_focal(source);
    videos_expect(&source->recording.videos, &frame->color);
    return NEXT_FRAME;
}

static NextResult next_through_spool(Plan *plan, const atomic_bool *stop, FrameInfo *frame,
                                     Notes *notes, Error *error)
{
    Spool *spool = &plan->spool;
    Recording *recording = &plan->newest->frames.source.recording;
    if (spool->is_complete)
        return plan->given == spool->count ? NEXT_END : next_from_spool(plan, plan->given++, frame);
    NextResult result = next_in_parts(plan, stop, frame, notes, error);
    if (result != NEXT_FRAME)
        return result;
    bool ok = frame->problem || spool_copy_images(spool, frame, error) ||
              recording_fail_frame(recording, frame, error);
    return ok && spool_add(spool, frame, error) ? NEXT_FRAME : NEXT_FAILED;
}

static NextResult next_pick(Plan *plan, FrameInfo *frame, Notes *notes, Error *error)
{
    if (plan->given == plan->pick_count)
        return NEXT_END;
    Pick pick = plan->picks[plan->given++];
    SourcePlan *own =
        plan->rig.cameras ? &plan->rig.cameras[pick.recording].frames : &plan->newest->frames;
    if (plan->spool.is_complete)
        return next_from_spool(plan, pick.frame, frame);
    source_seek(&own->source, pick.frame);
    return source_plan_next(own, NULL, frame, notes, error);
}

NextResult plan_next(Plan *plan, const atomic_bool *stop, FrameInfo *frame, Notes *notes,
                     Error *error)
{
    if (plan->picks)
        return next_pick(plan, frame, notes, error);
    NextResult result = plan->rig.cameras ? rig_next(&plan->rig, frame, notes, error)
                        : plan->spool.temp_files
                            ? next_through_spool(plan, stop, frame, notes, error)
                            : next_in_parts(plan, stop, frame, notes, error);
    if (result == NEXT_FRAME && plan_shares_world(plan))
        share_landmark(plan, frame);
    for (size_t i = 0; result == NEXT_FRAME && i < frame->instant_size; i++)
        share_landmark(plan, &frame->instant[i]);
    return result;
}

void plan_release(Plan *plan, size_t count)
{
    plan->released = count > plan->released ? count : plan->released;
    while (plan->oldest != plan->newest && plan->oldest->end <= plan->released)
        close_oldest(plan);
}

bool plan_has_damage(const Plan *plan)
{
    bool is_damaged = plan->is_damaged;
    for (const PlanPart *part = plan->oldest; part; part = part->newer)
        is_damaged |= recording_damage(&part->frames.source.recording) != NULL;
    for (size_t i = 0; i < plan->rig.camera_count; i++)
        is_damaged |= recording_damage(&plan->rig.cameras[i].frames.source.recording) != NULL;
    return is_damaged;
}

void plan_end(Plan *plan)
{
    while (plan->oldest)
        close_oldest(plan);
    for (size_t i = 0; i < plan->rig.camera_count; i++)
        keep_damage(plan, &plan->rig.cameras[i].frames);
    rig_close(&plan->rig);
}

bool plan_needs_spool(const Plan *plan)
{
    if (plan->tree)
        return false;
    bool is_needed = plan->is_open_ended;
    FOR_EACH_FRAME (frame, &plan->newest->frames.source.recording)
        is_needed |= frame_is_read_once(frame);
    return is_needed;
}

void plan_start_spool(Plan *plan, TempFiles *temp_files)
{
    plan->spool.temp_files = plan_needs_spool(plan) ? temp_files : NULL;
}

bool plan_has_phone_poses(const Plan *plan)
{
    return !plan->tree && plan->newest->frames.source.poses.is_from_phone;
}

/* The source of a recording if that is open, or else NULL. */
static Source *open_source(const Plan *plan, size_t index)
{
    if (plan->rig.cameras)
        return &plan->rig.cameras[index].frames.source;
    bool is_open =
        !plan->tree || (plan->newest && plan->opened == index + 1 && !plan->newest->problem);
    return is_open ? &plan->newest->frames.source : NULL;
}

bool plan_lend_source(Plan *plan, size_t index, Source **source, Error *error)
{
    if (plan->tree && !plan->rig.cameras) {
        plan_end(plan);
        plan->opened = index;
        if (!open_recording(plan, &(Notes){0}, error))
            return false;
    }
    *source = open_source(plan, index);
    return true;
}

static PlanRuling *ruling_of(Plan *plan, size_t index, Error *error)
{
    if (!plan->rulings)
        plan->rulings = calloc(plan_count_recordings(plan), sizeof *plan->rulings);
    if (!plan->rulings)
        (void)fail_memory(error);
    return plan->rulings ? &plan->rulings[index] : NULL;
}

bool plan_obey(Plan *plan, size_t index, PoseRuling ruling, Error *error)
{
    PlanRuling *own = ruling_of(plan, index, error);
    Source *source = open_source(plan, index);
    if (own)
        *own = (PlanRuling){.is_ruled = true, .ruling = ruling, .focal = own->focal};
    return own && (!source || source_obey(source, ruling, error));
}

bool plan_set_focal(Plan *plan, size_t index, FoundFocal focal, Error *error)
{
    PlanRuling *own = ruling_of(plan, index, error);
    Source *source = open_source(plan, index);
    if (own)
        own->focal = focal;
    if (source)
        source->focal = focal;
    for (size_t i = 0; i < plan->rig.camera_count; i++)
        plan->rig.cameras[i].frames.source.focal = focal;
    return own != NULL;
}

void plan_pick(Plan *plan, const Pick *picks, size_t count)
{
    plan->picks = picks;
    plan->pick_count = count;
    plan->given = 0;
}

void plan_use_settings(Plan *plan, const Settings *settings)
{
    plan->settings = plan->rig.settings = settings;
    if (!plan->tree && plan->newest)
        plan->newest->frames.source.choices = &settings->source;
}

bool plan_refuse(Plan *plan, size_t index, Error *error)
{
    if (!plan->tree || plan->rig.cameras || error->kind != ERROR_INPUT)
        return false;
    PlanRuling *own = ruling_of(plan, index, error);
    return own && (own->problem = pool_format(&plan->problems, error, "%s", error->message));
}

void plan_rewind(Plan *plan)
{
    if (plan->rig.cameras) {
        plan->rig.next = plan->rig.frame_count = 0;
    } else if (plan->spool.temp_files) {
        plan->spool.is_complete = true;
    } else if (plan->tree) {
        plan_end(plan);
        pool_free(&plan->damages);
        plan->is_damaged = false;
    } else {
        source_seek(&plan->newest->frames.source, 0);
    }
    plan->opened = plan->given = plan->released = 0;
    plan->knows_color = plan->spool.is_complete;
}

void plan_close(Plan *plan)
{
    plan_end(plan);
    pool_free(&plan->damages);
    pool_free(&plan->problems);
    free(plan->rulings);
    spool_free(&plan->spool);
}
