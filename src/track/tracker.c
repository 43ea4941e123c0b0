/*
 * Dense odometry against key frames, after Kerl, Sturm and Cremers 2013, "Dense visual SLAM for
 * RGB-D cameras". Each frame is aligned with the newest key frame from a constant-velocity guess,
 * and is then blended into it. A frame that fits nothing starts a new piece, which graph/ may later
 * join to the others.
 */
#include "track/tracker.h"

#include <stdlib.h>

#include "base/array.h"

/* A depth map counts in voxels. For tracking, the scene's median depth is so many of them. */
#define VOXELS_TO_THE_SCENE 200
/*
 * While nothing is measured, key frames come this often, so that what enters the view counts. They
 * come less often once the stretch is too long to bridge.
 */
enum { UNMEASURED_KEY_SPACING_FRAMES = 5 };
/* A velocity is known after so many measured steps. */
enum { STEPS_FOR_VELOCITY = 3 };

/* Until then a photo from elsewhere could pass for the next frame, so a fit must be this good. */
#define FIRST_STEPS_INLIER_RATIO_MIN 0.88
#define FIRST_STEPS_UNMEASURED_INLIER_RATIO_MIN 0.98
/* From one frame to the next, the outliers may double and grow by this share of the view. */
#define SUDDEN_CHANGE_FRACTION 0.05
/* They may grow by more if hardly any are new violations, and this much clutter still fits. */
#define HIDDEN_VIOLATION_RATIO_MAX 0.003
#define HIDDEN_CLUTTER_SHARED_MIN 0.025

/* Bounds on the fields of a Fit. */
typedef struct {
    double correction_max, violation_ratio_max;
    double shared_min, inlier_ratio_min, ncc_min, gradient_ncc_min;
} Thresholds;

/* A camera that is just where the motion model predicts may see much that moves. */
static const Thresholds when_predicted = {.correction_max = 0.03,
                                          .violation_ratio_max = 0.25,
                                          .shared_min = 0.08,
                                          .inlier_ratio_min = 0.4,
                                          .ncc_min = ALIKE_NCC_MIN,
                                          .gradient_ncc_min = -1};
/* One that is near there may be partly blocked, or see little. */
static const Thresholds when_near = {.correction_max = 0.1,
                                     .violation_ratio_max = 0.05,
                                     .shared_min = 0.08,
                                     .inlier_ratio_min = 0.5,
                                     .ncc_min = ALIKE_NCC_MIN,
                                     .gradient_ncc_min = -1};
/* Any other needs a close fit. Even so, reject one far from the guess, because room corners look
 * alike. */
static const Thresholds when_unpredicted = {.correction_max = 0.3,
                                            .violation_ratio_max = 0.02,
                                            .shared_min = 0.4,
                                            .inlier_ratio_min = 0.9,
                                            .ncc_min = 0.88,
                                            .gradient_ncc_min = 0.5};

void tracker_free(Tracker *tracker)
{
    key_frames_free(&tracker->keys);
    aligner_free(&tracker->aligner);
    turntable_free(&tracker->turntable);
    fence_free(&tracker->fence);
    free(tracker->frames);
}

bool tracker_input_prepare(TrackerInput *input, PreparedDepth depth, PixelCounts *counts,
                           Error *error)
{
    DepthMap *map = &input->depth_map;
    input->depth = depth.sample->count ? depth_sample_quantile(depth.sample, 0.5) : 1;
    if (!depth_map_fill(map, depth, input->depth / VOXELS_TO_THE_SCENE, 0, counts, error))
        return false;
    input->statistics = (FrameStatistics){0};
    bool is_too_small = map->view.width < PYRAMID_SIDE_MIN || map->view.height < PYRAMID_SIDE_MIN;
    if (is_too_small && input->given.is_trusted)
        return queue_finish(map->queue, error); /* it keeps its pose, as a blank frame does */
    if (is_too_small)
        return fail(error,
                    "%dx%d pixels are too few to track; give larger images, or lower --stride",
                    map->view.width, map->view.height);
    input->noise = depth_noise(depth.image, &depth.device->params.depth);
    input->pyramid =
        pyramid_from_depth(map, input->noise, FINEST_LEVEL_PIXELS, false, &input->levels);
    input->statistics = pyramid_statistics(&input->pyramid, map->queue, &input->tally);
    return queue_finish(map->queue, error);
}

void tracker_input_free(TrackerInput *input)
{
    depth_map_free(&input->depth_map);
    FREE_BUFFERS(&input->levels, &input->tally);
}

static bool meets(const Fit *fit, const Thresholds *thresholds, double registration)
{
    return fit->correction <= thresholds->correction_max &&
           fit->surface.shared >= thresholds->shared_min &&
           fit->surface.inlier_ratio >= thresholds->inlier_ratio_min &&
           fit->surface.violation_ratio <= thresholds->violation_ratio_max &&
           ncc_meets(fit->ncc, thresholds->ncc_min, registration) &&
           ncc_meets(fit->gradient_ncc, thresholds->gradient_ncc_min, registration);
}

/*
 * After a cut to another corner the walls still fit, but the furniture changes all at once.
 * Something that only steps in front leaves the rest of the furniture in place.
 */
static bool may_be_cut(const Fit *fit, const Trail *trail)
{
    bool is_sudden =
        1 - fit->surface.inlier_ratio > 2 * trail->outlier_ratio + SUDDEN_CHANGE_FRACTION;
    bool is_only_hidden =
        fit->surface.violation_ratio < trail->outlier_ratio + HIDDEN_VIOLATION_RATIO_MAX &&
        fit->clutter.shared > HIDDEN_CLUTTER_SHARED_MIN;
    return trail->steps > 0 && is_sudden && !is_only_hidden;
}

static bool is_believed(const Fit *fit, const Trail *trail, double registration)
{
    if (may_be_cut(fit, trail))
        return false;
    if (meets(fit, &when_unpredicted, registration))
        return true;
    /* Dark or blurred images resemble nothing, but the depth still vouches for the prediction. */
    Fit dark = *fit;
    dark.ncc = 1;
    fit = fit_is_measured(fit) ? fit : &dark;
    if (!meets(fit, &when_predicted, registration) && !meets(fit, &when_near, registration))
        return false;
    return trail->steps >= STEPS_FOR_VELOCITY ||
           fit->surface.inlier_ratio > (fit_is_measured(fit)
                                            ? FIRST_STEPS_INLIER_RATIO_MIN
                                            : FIRST_STEPS_UNMEASURED_INLIER_RATIO_MIN);
}

/* Whether the second try, which started at `level`, replaces the first. */
static bool is_preferred(const Fit *second, int level, const Fit *first, bool was_measured)
{
    if (fit_is_measured(second) != fit_is_measured(first))
        return fit_is_measured(second) == was_measured;
    /* Of two fits that measure nothing, the fine one has seen more of the colour. */
    return fit_is_measured(second) || level == FINE_START_LEVEL;
}

/* Aligns the frame with the trail's key frame, from a guess of its `step` since the last frame. */
static bool follow_from(Tracker *tracker, const TrackerInput *input, const Trail *trail,
                        const Transform *step, bool is_next, Fit *fit)
{
    bool was_measured = trail->measured_at == trail->sequence;
    Transform guess = transform_compose(step, &trail->frame_from_key);
    Attempt attempt = key_frames_attempt(&tracker->keys, trail->key, &input->pyramid, &guess);

    /* A smooth motion needs no coarse levels. Others get the fine ones as their second chance. */
    double reach = SMOOTH_CORRECTION_MAX_PIXELS * (1 << FINE_START_LEVEL) / attempt.model.finest.fx;
    bool is_smooth = trail->steps >= STEPS_FOR_VELOCITY && is_next && trail->correction < reach;
    /* Noise can pass for a measurement once. So both tries must end an unmeasured stretch. */
    bool is_found = false;
    for (int round = 0; round < 2; round++) {
        Fit own;
        attempt.level = is_smooth == (round == 0) ? FINE_START_LEVEL : COARSEST;
        align(&tracker->aligner, input->depth_map.queue, &attempt, 1, &own);
        if (!is_believed(&own, trail, attempt.color_registration))
            continue;
        if (!is_found || is_preferred(&own, attempt.level, fit, was_measured))
            *fit = own;
        is_found = true;
        if (was_measured && fit_is_measured(fit) &&
            (attempt.level == COARSEST || fit->correction < reach))
            break;
    }
    if (is_found && !fit_is_measured(fit))
        fit_follow_guess_where_free(fit, &attempt);
    return is_found;
}

/* The constant-velocity model's guess. */
static Transform step_by_velocity(const Trail *trail, size_t sequence)
{
    double kept = trail->measured_at == trail->sequence ? VELOCITY_KEPT_FRACTION : 1;
    return transform_times(&trail->next_from_last, kept * (double)(sequence - trail->sequence));
}

/*
 * Of the velocity and the given poses, the one that guessed better last time goes first. Only the
 * given poses can steer a camera that nothing measures.
 */
static bool follow(Tracker *tracker, const TrackerInput *input, const Trail *trail, size_t sequence,
                   Fit *fit)
{
    size_t gap = sequence - trail->sequence;
    Transform by_velocity = step_by_velocity(trail, sequence), given;
    bool has_velocity = gap <= PREDICTION_GAP_MAX_FRAMES;
    if (!given_motion(&input->given, &trail->given, &given))
        return has_velocity && follow_from(tracker, input, trail, &by_velocity, gap == 1, fit);
    if (!has_velocity || !trail->prefers_velocity ||
        !follow_from(tracker, input, trail, &by_velocity, gap == 1, fit) || !fit_is_measured(fit)) {
        if (follow_from(tracker, input, trail, &given, gap == 1, fit))
            return true;
        if (!has_velocity || trail->steps == 0 ||
            !follow_from(tracker, input, trail, &by_velocity, gap == 1, fit))
            return false;
    }
    Transform guess = transform_compose(&given, &trail->frame_from_key);
    Attempt trusted = key_frames_attempt(&tracker->keys, trail->key, &input->pyramid, &guess);
    return !input->given.is_trusted || !trail->given.is_trusted ||
           !given_rules_out(&fit->frame_from_model, trusted, &tracker->aligner,
                            input->depth_map.queue);
}

/* Gives poses to the unmeasured frames before this one, if the motion model can vouch for them. */
static void bridge(Tracker *tracker, const Trail *trail, size_t sequence)
{
    if (trail->steps < STEPS_FOR_VELOCITY ||
        sequence - trail->measured_at > BRIDGE_FRAMES_MAX + 1 ||
        trail->travel > BRIDGE_TRAVEL_MAX_RADIANS)
        return;
    KeyFrame *keys = tracker->keys.items;
    for (int key = trail->key; key != NO_KEY; key = keys[key].parent) {
        for (size_t i = trail->measured_at + 1; i < sequence; i++)
            if (tracker->frames[i].basis == BASIS_UNMEASURED && tracker->frames[i].key == key)
                tracker->frames[i].basis = BASIS_KEY;
        if (keys[key].sequence <= trail->measured_at)
            break;
        keys[key].is_linked = true;
    }
}

static void advance(Tracker *tracker, Trail *trail, const TrackerInput *input, const Fit *fit,
                    size_t sequence)
{
    double depth = tracker->keys.items[trail->key].depth;
    Transform step = motion_beyond(&fit->frame_from_model, &trail->frame_from_key), given;
    Transform by_velocity = step_by_velocity(trail, sequence);
    trail->prefers_velocity =
        given_motion(&input->given, &trail->given, &given) && fit_is_measured(fit) &&
        motion_gap(&by_velocity, &step, depth) < motion_gap(&given, &step, depth);
    bool is_known = fit_is_measured(fit) || (trail->given.is_trusted && input->given.is_trusted &&
                                             tracker->frames[trail->sequence].basis == BASIS_KEY);
    tracker->frames[sequence] =
        (TrackedFrame){is_known ? BASIS_KEY : BASIS_UNMEASURED, trail->key, fit->frame_from_model};
    trail->given = input->given;
    trail->next_from_last = transform_times(&step, 1 / (double)(sequence - trail->sequence));
    trail->frame_from_key = fit->frame_from_model;
    trail->sequence = sequence;
    trail->correction = fit->correction;
    trail->outlier_ratio = 1 - fit->surface.inlier_ratio;
    trail->first_deviation = trail->first_deviation > 0 ? trail->first_deviation : fit->deviation;
    if (!fit_is_measured(fit)) {
        trail->travel += transform_distance(&step) / depth;
        trail->slack += UNMEASURED_SLACK_RADIANS + motion_size(&step, depth);
        return;
    }
    bridge(tracker, trail, sequence);
    trail->steps++;
    trail->measured_at = sequence;
    trail->travel = trail->slack = 0;
}

/* A new key frame comes before the old one stops measuring the camera, and not only after. */
static bool needs_key(const KeyFrame *key, const Trail *trail, const TrackerInput *input,
                      const Fit *fit)
{
    size_t spacing = trail->sequence - trail->measured_at > BRIDGE_FRAMES_MAX
                         ? BRIDGE_FRAMES_MAX
                         : UNMEASURED_KEY_SPACING_FRAMES;
    bool is_fading =
        fit_is_measured(fit)
            ? fit->deviation > fmax(2 * trail->first_deviation, MEASURED_DEVIATION_MAX_RADIANS / 2)
            : trail->sequence - key->sequence >= spacing || fit->ncc < ALIKE_NCC_MIN;
    return is_fading || fit->surface.shared < KEY_FRAME_SHARED_MIN_FRACTION ||
           key->surface < KEY_FRAME_SHARED_MIN_FRACTION * input->statistics.surface ||
           motion_size(&fit->frame_from_model, key->depth) > KEY_FRAME_SPACING_RADIANS;
}

/* Makes the newest trail's frame a key frame. `fit` is NULL if that starts a piece. */
static bool add_key(Tracker *tracker, const TrackerInput *input, const Fit *fit, bool follows_last,
                    Error *error)
{
    KeyFrames *keys = &tracker->keys;
    DeviceQueue *queue = input->depth_map.queue;
    Trail *trail = tracker->trails;
    KeyFrame key = {.sequence = trail->sequence,
                    .depth = input->depth,
                    .surface = input->statistics.surface,
                    .given = input->given,
                    .follows_last = follows_last,
                    .slack = trail->slack,
                    .parent = fit ? trail->key : NO_KEY};
    if (fit) {
        key.is_linked = tracker->frames[trail->sequence].basis == BASIS_KEY;
        key.key_from_parent = fit->frame_from_model;
        key.information = fit->information;
    }
    if (!key_frames_add(keys, queue, &input->pyramid, key, error))
        return false;
    trail->key = (int)keys->count - 1;
    trail->frame_from_key = transform_identity();
    trail->first_deviation = trail->slack = 0;
    tracker->frames[trail->sequence] = (TrackedFrame){BASIS_KEY, trail->key, transform_identity()};
    if (fit && fit_is_measured(fit)) {
        Transform parent_from_key = transform_inverse(&key.key_from_parent);
        Residue reversed = residue_reversed(&fit->residue, &parent_from_key);
        pyramid_blend(&keys->items[trail->key].pyramid, &keys->items[key.parent].pyramid,
                      &parent_from_key, &reversed, INHERITED_VIEWS_MAX, queue);
    }
    key_frames_complete(keys, queue);
    return true;
}

/* The trail that was followed is kept in reserve, as this frame may only be a spoilt one. */
static bool start_piece(Tracker *tracker, const TrackerInput *input, size_t sequence, Error *error)
{
    Trail *trails = tracker->trails;
    bool follows_last = !tracker->takes_stills && tracker->trail_count > 0 &&
                        sequence - trails->sequence <= PREDICTION_GAP_MAX_FRAMES;
    bool has_reserve =
        tracker->trail_count > 1 && sequence - trails[1].sequence < PREDICTION_GAP_MAX_FRAMES;
    if (!has_reserve && tracker->trail_count > 0 && trails->steps > 0) {
        trails[1] = trails[0];
        has_reserve = true;
    }
    tracker->trail_count = 1 + has_reserve;
    trails[0] = (Trail){.sequence = sequence,
                        .next_from_last = transform_identity(),
                        .given = input->given,
                        .measured_at = sequence};
    return add_key(tracker, input, NULL, follows_last, error);
}

static bool place(Tracker *tracker, const TrackerInput *input, size_t sequence, Error *error)
{
    DeviceQueue *queue = input->depth_map.queue;
    Trail *trail = tracker->trails;
    Fit fit;
    if (tracker->takes_stills)
        return start_piece(tracker, input, sequence, error);
    int found = tracker->trail_count - 1;
    while (found >= 0 && !follow(tracker, input, &tracker->trails[found], sequence, &fit))
        found--;
    if (!input->given.is_trusted) /* given poses say what moves */
        turntable_watch(&tracker->turntable, queue, &input->pyramid, input->depth,
                        found < 0 ? NULL : &fit);
    if (found < 0)
        return start_piece(tracker, input, sequence, error);
    if (found > 0) {
        *trail = tracker->trails[found];
        tracker->trail_count = 1;
    }
    advance(tracker, trail, input, &fit, sequence);
    KeyFrame *key = &tracker->keys.items[trail->key];
    if (fit_is_measured(&fit))
        given_average(&key->given, &input->given, &fit.frame_from_model, key->depth);
    if (needs_key(key, trail, input, &fit))
        return add_key(tracker, input, &fit, true, error);
    if (fit_is_measured(&fit)) {
        pyramid_blend(&key->pyramid, &input->pyramid, &fit.frame_from_model, &fit.residue, 1,
                      queue);
        pyramid_downsample(&key->pyramid, queue);
    }
    return true;
}

/* A frame that cannot be aligned still moves along with the last one, if both have given poses. */
static void carry_by_given(Tracker *tracker, const TrackerInput *input, size_t sequence)
{
    const Trail *trail = tracker->trails;
    Transform step;
    if (tracker->trail_count > 0 && input->given.is_trusted &&
        given_motion(&input->given, &trail->given, &step))
        tracker->frames[sequence] =
            (TrackedFrame){tracker->frames[trail->sequence].basis, trail->key,
                           transform_compose(&step, &trail->frame_from_key)};
}

bool tracker_track(Tracker *tracker, TrackerInput *input, size_t sequence, Error *error)
{
    DeviceQueue *queue = input->depth_map.queue;
    const Level *own = &input->pyramid.finest;
    while (tracker->frame_count <= sequence)
        if (!ARRAY_APPEND(tracker->frames, tracker->frame_count, error, {.basis = BASIS_NONE}))
            return false;
    if (input->statistics.surface <= SURFACE_MIN_FRACTION * own->width * own->height) {
        carry_by_given(tracker, input, sequence);
        return true;
    }
    tracker->keys.edges_for += input->statistics.edges_for;
    tracker->keys.edges_against += input->statistics.edges_against;
    fence_await(&tracker->fence, queue);
    bool ok = place(tracker, input, sequence, error);
    fence_set(&tracker->fence, queue);
    if (ok && queue_submit(queue, error))
        return true;
    queue_finish(queue, &(Error){0});
    error->kind = ERROR_FATAL; /* the key frame may hold part of the frame */
    return false;
}

void tracker_interrupt(Tracker *tracker)
{
    tracker->trail_count = 0;
    turntable_forget(&tracker->turntable);
}
