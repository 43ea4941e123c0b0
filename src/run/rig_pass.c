/*
 * Each camera's frames are key frames, tied to each other as if odometry had found no motion.
 * Global registration then matches the cameras at each instant, so all instants vote and are
 * averaged.
 */
#include "run/rig_pass.h"

#include "graph/free_space.h"
#include "pose/write.h"
#include "run/stills.h"
#include "text/words.h"

/* A camera stands still if two of its frames fit with less motion, and this share agrees. */
#define STILL_MOTION_MAX_RADIANS 0.02
#define STILL_INLIER_RATIO_MIN 0.5
/* No camera may see through a larger share of what another sees. */
#define VIOLATED_MAX_FRACTION 0.1

#define MORE_TO_GO_BY                                                                              \
    "put something irregular where their views meet, or save rough poses beside their frames as "  \
    "pose.txt"

typedef struct {
    Rig *rig;
    const Tree *tree;
    DeviceQueue *queue;
    Stills stills;
} Finder;

static size_t camera_of(const Finder *finder, const KeyFrame *key)
{
    return finder->stills.picks[key->sequence].recording;
}

static void tie_frames(Finder *finder)
{
    KeyFrames *keys = &finder->stills.tracking.tracker.keys;
    Spectrum certain = {.size = DOF};
    for (int i = 0; i < DOF; i++) {
        certain.values[i] = 1e30;
        certain.vectors[i][i] = 1;
    }
    for (size_t i = 1; i < keys->count; i++) {
        KeyFrame *key = &keys->items[i];
        if (camera_of(finder, key) != camera_of(finder, key - 1))
            continue;
        key->parent = (int)i - 1;
        key->is_linked = true;
        key->key_from_parent = transform_identity();
        key->information = certain;
    }
}

/* True if a match with another camera, at this key frame's instant, fits the solved poses. */
static bool is_held_by_others(const PoseGraph *graph, int key)
{
    const KeyFrame *keys = graph->keys->items;
    for (const Link *link = graph->links.items; link < graph->links.items + graph->links.count;
         link++) {
        KeyPair pair = link->pair;
        Transform posed = pose_graph_motion(graph, pair);
        if (link->strength > 0 && (pair.model == key || pair.frame == key) &&
            motion_gap(&posed, &link->frame_from_model, keys[key].depth) < STILL_MOTION_MAX_RADIANS)
            return true;
    }
    return false;
}

/*
 * If a camera's view changes, its subject may be what moves. That is harmless while it keeps its
 * place among the others, unless all instants go into one scene.
 */
static bool check_stands_still(Finder *finder, int number, Error *error)
{
    Tracking *tracking = &finder->stills.tracking;
    const KeyFrames *keys = &tracking->tracker.keys;
    const KeyFrame *key = &keys->items[number];
    if (key->parent == NO_KEY)
        return true;
    Fit fit;
    Attempt attempt =
        pair_attempt(keys, (KeyPair){key->parent, number}, &key->key_from_parent, FINE_START_LEVEL);
    align(&tracking->tracker.aligner, finder->queue, &attempt, 1, &fit);
    if (!queue_finish(finder->queue, error))
        return false;
    if (!fit_is_measured(&fit))
        fit_follow_guess_where_free(&fit, &attempt);
    const PoseGraph *graph = &tracking->registration.graph;
    bool is_still = fit.surface.inlier_ratio >= STILL_INLIER_RATIO_MIN &&
                    motion_size(&fit.frame_from_model, key->depth) < STILL_MOTION_MAX_RADIANS;
    return is_still ||
           (tracking->settings->output.product != PRODUCT_SCENE &&
            is_held_by_others(graph, number) && is_held_by_others(graph, key->parent)) ||
           fail(error,
                "%s: this camera or all that it sees moves, and --track finds only cameras that "
                "stand still; choose a still stretch with --frames, or give its poses and leave "
                "out --track",
                finder->tree->items[camera_of(finder, key)].label);
}

/* Links test only some pairs of cameras. A wrong one shows in others, unless all is symmetrical. */
static bool check_sees_alike(Finder *finder, int number, Error *error)
{
    Tracking *tracking = &finder->stills.tracking;
    const KeyFrames *keys = &tracking->tracker.keys;
    const PoseGraph *graph = &tracking->registration.graph;
    for (KeyPair pair = {0, number}; pair.model < number; pair.model++) {
        const KeyFrame *other = &keys->items[pair.model], *own = &keys->items[number];
        if (other->instant != own->instant || !pose_graph_connects(graph, pair))
            continue;
        Transform motion = pose_graph_motion(graph, pair);
        double violated =
            free_space_violation(keys, pair, &motion, &tracking->tracker.aligner, finder->queue);
        if (!queue_finish(finder->queue, error))
            return false;
        if (violated > VIOLATED_MAX_FRACTION)
            return fail(error,
                        "%s and %s: these cameras cannot be placed, as where they fit best, one "
                        "sees through what the other sees; check their intrinsics and depth units, "
                        "and " MORE_TO_GO_BY,
                        finder->tree->items[camera_of(finder, other)].label,
                        finder->tree->items[camera_of(finder, own)].label);
    }
    return true;
}

static bool find_pose(const Finder *finder, size_t camera, Transform *world_from_camera)
{
    const Stills *stills = &finder->stills;
    for (size_t i = 0; i < stills->count && i < stills->tracking.tracker.frame_count; i++)
        if (stills->picks[i].recording == camera &&
            registration_pose(&stills->tracking.registration, i, world_from_camera))
            return true;
    return false;
}

static const char *cause_of_loss(const Finder *finder, size_t camera)
{
    const Stills *stills = &finder->stills;
    for (size_t i = 0; i < stills->count; i++)
        if (stills->picks[i].recording == camera)
            return tracking_failure(&stills->tracking, i)
                       ? tracking_failure(&stills->tracking, i)
                       : tracking_cause_of_loss(&stills->tracking, i);
    return "it has no frame among those chosen";
}

static bool place_cameras(Finder *finder, Error *error)
{
    Rig *rig = finder->rig;
    size_t lost = 0, first_lost = 0;
    error_set(error, ERROR_INPUT, "%s", "");
    for (size_t i = 0; i < rig->camera_count; i++) {
        RigCamera *camera = &rig->cameras[i];
        camera->is_found = find_pose(finder, i, &camera->world_from_camera);
        if (camera->is_found)
            continue;
        error_append(error, "%s%s", lost ? ", " : "", finder->tree->items[i].label);
        first_lost = lost++ ? first_lost : i;
    }
    if (lost)
        return error_append(error, ": %s: %s; " MORE_TO_GO_BY,
                            lost > 1 ? "these cameras cannot be placed; of the first"
                                     : "this camera cannot be placed",
                            cause_of_loss(finder, first_lost));
    return true;
}

/* --poses finds each camera by its name, in any letter case. */
static bool check_names(const Tree *tree, Error *error)
{
    for (const TreeItem *own = tree->items; own < tree->items + tree->count; own++) {
        const TreeItem *first = tree->items;
        while (first < own && !words_match(first->camera, own->camera))
            first++;
        if (first < own || !pose_can_name_camera(own->camera))
            return fail(
                error, "%s: --save-poses needs a name for each camera, and '%s' is %s; rename it",
                own->label, own->camera, first < own ? "another's too" : "not plain UTF-8 text");
    }
    return true;
}

static void ignore_step(void *context)
{
    (void)context;
}

static bool find_cameras(Finder *finder, Crew *crew, Error *error)
{
    Tracking *tracking = &finder->stills.tracking;
    if (crew->plan->settings->output.poses && !check_names(finder->tree, error))
        return false;
    stills_add_rig(&finder->stills, finder->rig);
    if (!stills_take(&finder->stills, crew, error) ||
        !(finder->queue = crew_lend_queue(crew, error)))
        return false;
    tie_frames(finder);
    if (!tracking_solve(tracking, finder->queue, (StepListener){ignore_step, NULL}, error))
        return false;
    for (size_t i = 0; i < tracking->tracker.keys.count; i++)
        if (!check_stands_still(finder, (int)i, error))
            return false;
    for (size_t i = 0; i < tracking->tracker.keys.count; i++)
        if (!check_sees_alike(finder, (int)i, error))
            return false;
    return place_cameras(finder, error);
}

bool rig_pass_run(Crew *crew, const Listener *listener, Error *error)
{
    Finder *finder = calloc(1, sizeof *finder);
    if (!finder)
        return fail_memory(error);
    finder->rig = &crew->plan->rig;
    finder->tree = crew->plan->tree;
    finder->stills.listener = listener;
    bool ok = find_cameras(finder, crew, error);
    tracking_close(&finder->stills.tracking);
    free(finder);
    return ok;
}
