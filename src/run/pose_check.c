/*
 * Each recording is checked by itself. If several share a world, views of each are then compared
 * with each other. That is the only evidence for a fixed camera, so it settles their convention.
 */
#include "run/pose_check.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/thread.h"
#include "check/ruling.h"

typedef struct {
    bool is_pending; /* it has poses, which have not been refused */
    PoseCase poses;
    PoseRuling ruling; /* by its own frames */
    unsigned confirmed;
} Checked;

typedef struct {
    Crew *crew;
    Plan *plan;
    const Listener *listener;
    Checked *recordings;
    Views own, joint;
    StringPool strings; /* of the cases, as a tree's recordings close */
} Check;

typedef struct {
    Check *check;
    const Sampler *sampler;
    size_t count; /* of the frames to choose from */
    bool is_done[2];
    Error errors[2];
} Start;

static void start_part(void *context, size_t part)
{
    Start *start = context;
    Error *error = &start->errors[part];
    start->is_done[part] =
        part == 0 ? crew_open_device(start->check->crew, error)
                  : sample_range(start->sampler, 0, start->count, &start->check->own, error);
}

/* The frames are loaded while the device opens, and leave a core to that. */
static bool take_sample(Check *check, const Sampler *sampler, size_t count, Error *error)
{
    if (check->crew->device || sampler->threads == 1 || count < 2)
        return sample_range(sampler, 0, count, &check->own, error);
    Sampler beside = *sampler;
    beside.threads--;
    Start start = {.check = check, .sampler = &beside, .count = count};
    parallel_run(2, start_part, &start);
    size_t failed = start.is_done[0] ? 1 : 0;
    *error = start.errors[failed];
    return start.is_done[failed];
}

static bool find_verdict(Crew *crew, const PoseCase *poses, const Views *views, Verdict *verdict,
                         Error *error)
{
    *verdict = (Verdict){.best = poses->convention};
    if (views->pair_count == 0)
        return true;
    DeviceQueue *queue = crew_lend_queue(crew, error);
    return queue && verdict_find(queue, views, poses->convention,
                                 pose_case_open_parts(poses, views), verdict, error);
}

static bool rule(const Check *check, const PoseCase *poses, const Views *views,
                 const Verdict *verdict, PoseRuling *ruling, Error *error)
{
    Notes notes = {0};
    bool ok = ruling_make(poses, views, verdict, ruling, &notes, error);
    check->listener->on_notes(check->listener->context, &notes);
    return ok;
}

/* The frames of a fixed camera need not agree with each other, unless they go into one scene. */
static bool frames_must_agree(const Plan *plan, const PoseCase *poses)
{
    const OutputChoices *output = &plan->settings->output;
    return !poses->is_fixed || (output->product == PRODUCT_SCENE && !output->is_one_instant);
}

/*
 * The whole recording decides, so that all parts of a job read the poses alike. If it contradicts
 * them, what --frames and --crop choose may still confirm them, as a thing on a turntable does.
 */
static bool judge_recording(Check *check, const Sampler *sampler, const PoseCase *poses,
                            Verdict *verdict, Error *error)
{
    const FrameSelection *chosen = &sampler->source->choices->frames;
    size_t count = frames_must_agree(check->plan, poses) ? sampler->source->recording.count : 0;
    if (!take_sample(check, sampler, count, error) ||
        !find_verdict(check->crew, poses, &check->own, verdict, error))
        return false;
    size_t first = MIN((size_t)chosen->first, count), end = MIN((size_t)chosen->end, count);
    const Settings *settings = check->plan->settings;
    bool is_refused = verdict->kind != VERDICT_STANDS && verdict->kind != VERDICT_OTHER_FITS;
    /* The floor, and so the place of its box, is found only from poses that are believed. */
    bool has_crop = settings->output.has_crop && settings->place.axes != AXES_FLOOR;
    if (!is_refused || (end - first == count && !has_crop))
        return true;
    Verdict part;
    Transform output_from_world = place_output_from_world(&settings->place);
    Views *views = calloc(1, sizeof *views);
    bool ok = views ? sample_range(sampler, first, end, views, error) : fail_memory(error);
    if (ok && has_crop)
        views_crop(views, &output_from_world, &settings->output.crop);
    ok = ok && find_verdict(check->crew, poses, views, &part, error);
    if (ok && part.kind == VERDICT_STANDS && part.confirmed)
        *verdict = part;
    free(views);
    return ok;
}

/* A rig's views are of one instant, as its subject may move. */
static bool add_joint_views(Check *check, const Sampler *sampler, size_t index, Error *error)
{
    const Rig *rig = &check->plan->rig;
    const Checked *own = &check->recordings[index];
    Views *joint = &check->joint;
    size_t frames = sampler->source->recording.count,
           room = VIEWS_CHECKED_MAX / plan_count_recordings(check->plan);
    size_t wanted = rig->cameras || own->poses.is_fixed ? 1 : MAX(1, MIN(MIN(frames, room), 4));
    int first = joint->count;
    for (size_t i = 0; i < wanted; i++) {
        size_t frame = i * frames / wanted;
        if (rig->cameras) {
            size_t instant = rig_fullest_instant(rig, 0, rig->instants.count);
            frame = instant_frames(&rig->instants, instant)[index];
        }
        if (!sample_one(sampler, frame, joint, error))
            return false;
    }
    for (int i = first; i < joint->count; i++)
        joint->items[i].recording = index;
    return true;
}

static bool keep_case(Check *check, Checked *own, const Poses *poses, Error *error)
{
    own->poses = pose_case_of(poses);
    own->poses.will_be_refined = settings_match_frames(check->plan->settings);
    own->poses.source = pool_format(&check->strings, error, "%s", poses->source);
    own->poses.doubt.text =
        pool_format(&check->strings, error, "%s", poses->doubt.parts ? poses->doubt.text : "");
    return own->poses.source && own->poses.doubt.text;
}

static bool check_recording(Check *check, size_t index, Error *error)
{
    Plan *plan = check->plan;
    const Settings *settings = plan->settings;
    Checked *own = &check->recordings[index];
    Sampler sampler = {NULL, &settings->load, &settings->processing, settings->jobs};
    if (!plan_lend_source(plan, index, &sampler.source, error))
        return false;
    if (!sampler.source || !sampler.source->poses.source)
        return true;
    Verdict verdict;
    PoseRuling ruling;
    if (!keep_case(check, own, &sampler.source->poses, error) ||
        !judge_recording(check, &sampler, &own->poses, &verdict, error))
        return false;
    if (!rule(check, &own->poses, &check->own, &verdict, &ruling, error))
        return plan_refuse(plan, index, error);
    own->is_pending = true;
    own->ruling = ruling;
    own->confirmed = verdict.confirmed;
    own->poses.convention = ruling.convention;
    /* A convention that its own frames have shown is not open to the joint check. */
    if (verdict.kind == VERDICT_OTHER_FITS ||
        (verdict.confirmed & CONVENTION_ALL) == CONVENTION_ALL)
        own->poses.unstated = 0;
    return plan_obey(plan, index, ruling, error) &&
           (!plan_shares_world(plan) || add_joint_views(check, &sampler, index, error));
}

/* Recordings are read by one convention if they start from the same, and state the same parts. */
static bool is_like(const Checked *own, const PoseCase *first)
{
    return own->is_pending && own->poses.unstated == first->unstated &&
           !conventions_differ(own->poses.convention, first->convention);
}

static bool check_together(Check *check, Error *error)
{
    Views *views = &check->joint;
    size_t count = plan_count_recordings(check->plan);
    views->is_one_instant = check->plan->rig.cameras != NULL;
    views->is_across = true;
    views_pair_nearest(views);
    if (views->pair_count == 0)
        return true;
    PoseCase poses = check->recordings[views->items->recording].poses;
    for (size_t i = 0; i < count && !poses.unstated; i++)
        poses = check->recordings[i].is_pending ? check->recordings[i].poses : poses;
    for (View *view = views->items; view < views->items + views->count; view++)
        view->is_settled = !is_like(&check->recordings[view->recording], &poses);
    Verdict verdict;
    PoseRuling ruling;
    if (!find_verdict(check->crew, &poses, views, &verdict, error))
        return false;
    poses.culprit = check->plan->tree->items[verdict.recording].label;
    poses.source = pool_format(&check->strings, error, "%s and others", poses.source);
    if (!poses.source || !rule(check, &poses, views, &verdict, &ruling, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        Checked *own = &check->recordings[i];
        bool obeys = is_like(own, &poses) && verdict.kind == VERDICT_OTHER_FITS;
        own->confirmed |= is_like(own, &poses) ? verdict.confirmed : 0;
        own->ruling.is_contradicted |= ruling.is_contradicted;
        if (own->is_pending && (obeys || ruling.is_contradicted) &&
            !plan_obey(check->plan, i, obeys ? ruling : own->ruling, error))
            return false;
    }
    return true;
}

static bool settle_doubt(Check *check, size_t index, Error *error)
{
    const Checked *own = &check->recordings[index];
    if (!own->is_pending || !(own->poses.doubt.parts & ~own->confirmed))
        return true;
    error_set(error, ERROR_INPUT, "%s: %s, or add --as-given", own->poses.source,
              own->poses.doubt.text);
    return plan_refuse(check->plan, index, error);
}

bool pose_check_plan(Crew *crew, const Listener *listener, Error *error)
{
    size_t count = plan_count_recordings(crew->plan);
    Check *check = calloc(1, sizeof *check);
    Checked *recordings = calloc(count, sizeof *recordings);
    bool ok = (check && recordings) || fail_memory(error);
    if (ok) {
        check->crew = crew;
        check->plan = crew->plan;
        check->listener = listener;
        check->recordings = recordings;
    }
    for (size_t i = 0; ok && i < count; i++)
        ok = check_recording(check, i, error);
    ok = ok && check_together(check, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = settle_doubt(check, i, error);
    plan_rewind(crew->plan);
    if (check)
        pool_free(&check->strings);
    free(check);
    free(recordings);
    return ok;
}

bool pose_check_stream(Crew *crew, Views *views, Error *error)
{
    Source *source;
    if (!plan_lend_source(crew->plan, 0, &source, error))
        return false;
    PoseCase poses = pose_case_of(&source->poses);
    Verdict verdict;
    poses.is_too_late = true;
    if (frames_must_agree(crew->plan, &poses))
        views_pair_nearest(views);
    if (!find_verdict(crew, &poses, views, &verdict, error))
        return false;
    if (ruling_make(&poses, views, &verdict, &(PoseRuling){0}, &(Notes){0}, error))
        return true;
    return crew->plan->settings->output.product != PRODUCT_SCENE &&
           error_append(error, "; the clouds that were written are misplaced");
}
