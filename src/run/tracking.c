#include "run/tracking.h"

#include "base/hash.h"
#include "recognise/features.h"
#include "track/movers.h"

struct TrackingSlot {
    TrackerInput input;
    Features features;
    FeatureScratch feature_scratch;
    MoverScratch movers;
};

struct LoggedFrame {
    char *failure; /* or NULL */
    PixelCounts counts;
    uint32_t depth_checksum;
};

bool tracking_open(Tracking *tracking, const Settings *settings, int slots, Error *error)
{
    *tracking =
        (Tracking){.settings = settings, .slots = calloc((size_t)slots, sizeof(TrackingSlot))};
    tracking->registration = registration_make(&tracking->tracker, settings->jobs);
    tracking->slot_count = tracking->slots ? slots : 0;
    return tracking->slots || fail_memory(error);
}

static void empty_slots(Tracking *tracking)
{
    for (TrackingSlot *slot = tracking->slots;
         slot && slot < tracking->slots + tracking->slot_count; slot++) {
        tracker_input_free(&slot->input);
        feature_scratch_free(&slot->feature_scratch);
        mover_scratch_free(&slot->movers);
        memset(slot, 0, sizeof *slot);
    }
}

void tracking_close(Tracking *tracking)
{
    empty_slots(tracking);
    for (size_t i = 0; i < tracking->logged; i++)
        free(tracking->log[i].failure);
    free(tracking->slots);
    free(tracking->log);
    free(tracking->refinement.given);
    registration_free(&tracking->registration);
    tracker_free(&tracking->tracker);
    memset(tracking, 0, sizeof *tracking);
}

const char *tracking_cause_of_loss(const Tracking *tracking, size_t sequence)
{
    const Tracker *tracker = &tracking->tracker;
    const TrackedFrame *frame = &tracker->frames[sequence];
    if (frame->basis == BASIS_NONE)
        return "it has too little depth to track";
    const KeyFrame *key = &tracker->keys.items[frame->key];
    if (frame->basis == BASIS_UNMEASURED ||
        (key->sequence == sequence && key->parent != NO_KEY && !key->is_linked))
        return "its view is too plain to show how the camera moved, as a bare wall or corridor is";
    return registration_is_ambiguous(&tracking->registration, sequence)
               ? "it fits the other frames in more ways than one"
               : "it shares nothing distinctive with the frames that were placed";
}

static FrameStatus give_pose(const Tracking *tracking, Frame *frame, Error *error)
{
    bool is_dropped = tracking->refinement.change.is_dropped;
    if ((!is_dropped && registration_pose(&tracking->registration, frame->sequence,
                                          &frame->info.world_from_camera)) ||
        given_pose_of(&frame->info).is_trusted)
        return FRAME_CONVERTED;
    error_set(error, ERROR_INPUT, "%s: %s", frame->info.depth.name,
              tracking_cause_of_loss(tracking, frame->sequence));
    return FRAME_LOST;
}

static bool check_no_turntable(const Tracking *tracking, Frame *frame, Error *error)
{
    static const char cause[] = "by this frame, a subject has turned while the background stood "
                                "still, and no path of the camera fits both";
    if (!tracking->tracker.turntable.has_turned)
        return true;
    if (!(tracking->settings->source.stated & STATED_AS_GIVEN))
        return fail_fatally(error,
                            "%s: %s; keep only the subject, with --mask, --max-depth or --object, "
                            "or add --as-given",
                            frame->info.depth.name, cause);
    notes_warn_once(&frame->notes, cause, frame->info.depth.name);
    return true;
}

/* The part that takes one frame at a time. `key` gets the key frame that it has become, or NO_KEY.
 */
static bool track_in_turn(Tracking *tracking, Frame *frame, int *key, Error *error)
{
    Tracker *tracker = &tracking->tracker;
    uint64_t recording = frame->info.recording ? hash_text(0, frame->info.recording) : 0;
    if (recording != tracking->recording)
        tracker_interrupt(tracker);
    tracking->recording = recording;
    size_t keys_before = tracker->keys.count;
    if (!tracker_track(tracker, &tracking->slots[frame->slot].input, frame->sequence, error))
        return false;
    *key = tracker->keys.count > keys_before ? (int)keys_before : NO_KEY;
    return check_no_turntable(tracking, frame, error);
}

static bool describe_key(Tracking *tracking, const Frame *frame, int key, Error *error)
{
    if (key == NO_KEY)
        return true;
    TrackingSlot *slot = &tracking->slots[frame->slot];
    ColorSource color = frame->rgbd.color_source;
    features_find(&slot->features, &slot->input,
                  color == COLOR_REGISTERED || color == COLOR_SAME_VIEW, &slot->feature_scratch);
    return queue_finish(frame->device.queue, error) &&
           registration_add_features(&tracking->registration, key, &slot->features, error);
}

FrameStatus tracking_follow(Tracking *tracking, FrameQueue *frames, Frame *frame,
                            bool is_needed_now, Error *error)
{
    TrackerInput *input = &tracking->slots[frame->slot].input;
    if (!frame->info.lacks_pose && transform_determinant(&frame->info.world_from_camera) < 0) {
        error_set(error, ERROR_FATAL,
                  "%s: the poses mirror, so they cannot be refined; leave out --track",
                  frame->info.pose_source);
        return FRAME_FAILED;
    }
    input->given = given_pose_of(&frame->info);
    if (!tracker_input_prepare(input, frame_depth(frame), &frame->counts, error)) {
        frame_blame(frame, error);
        return FRAME_FAILED;
    }
    frame_end_step(frame, "prepare to track");
    if (!frame_queue_await_tracker(frames, frame, error))
        return FRAME_FAILED;
    frame_end_step(frame, "wait for tracker");
    int key = NO_KEY;
    bool ok = track_in_turn(tracking, frame, &key, error);
    if (ok && !is_needed_now)
        frame_queue_leave_tracker(frames,
                                  frame); /* the next frame need not wait for the features */
    if (!ok || !describe_key(tracking, frame, key, error) ||
        (is_needed_now &&
         !registration_relocalise(&tracking->registration, frame->device.queue, error))) {
        frame_blame(frame, error);
        error->kind = ERROR_FATAL; /* the key frames may hold a part of it */

        return FRAME_FAILED;
    }
    FrameStatus status = is_needed_now ? give_pose(tracking, frame, error) : FRAME_CONVERTED;
    frame_queue_leave_tracker(frames, frame);
    frame_end_step(frame, "track");
    return status;
}

bool tracking_log(Tracking *tracking, const FrameReport *report, Error *error)
{
    LoggedFrame logged = {.counts = report->counts, .depth_checksum = report->depth_checksum};
    if (!refinement_add(&tracking->refinement, &report->info, error) ||
        !ARRAY_APPEND(tracking->log, tracking->logged, error, logged))
        return false;
    return report->status != FRAME_FAILED ||
           (tracking->log[tracking->logged - 1].failure = strdup(report->error.message)) ||
           fail_memory(error);
}

bool tracking_solve(Tracking *tracking, DeviceQueue *queue, StepListener listener, Error *error)
{
    empty_slots(tracking);
    return registration_solve(&tracking->registration, queue, listener, error) &&
           refinement_judge(&tracking->refinement, &tracking->registration,
                            tracking->settings->tracks_unasked, error);
}

const char *tracking_failure(const Tracking *tracking, size_t sequence)
{
    return sequence < tracking->logged ? tracking->log[sequence].failure : NULL;
}

FrameStatus tracking_recall(Tracking *tracking, Frame *frame, bool is_loaded, Error *error)
{
    size_t sequence = frame->sequence;
    if (sequence >= tracking->logged ||
        (is_loaded && tracking->log[sequence].depth_checksum != frame->depth.checksum)) {
        error_set(error, ERROR_INPUT,
                  "%s: it changed after it was tracked; run again once the recording is complete",
                  frame->info.depth.name);
        return FRAME_FAILED;
    }
    frame->counts = tracking->log[sequence].counts;
    FrameStatus status = give_pose(tracking, frame, error);
    const TrackedFrame *tracked = &tracking->tracker.frames[sequence];
    if (status == FRAME_CONVERTED && is_loaded && tracked->basis == BASIS_KEY &&
        tracking->settings->processing.drops_movers)
        movers_drop(&frame->device, &tracking->tracker.keys, tracked->key, &tracked->frame_from_key,
                    &tracking->slots[frame->slot].movers);
    return status;
}
