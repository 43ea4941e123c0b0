#include "run/tracking.h"

#include "base/hash.h"
#include "track/movers.h"

struct TrackingSlot {
    TrackerInput input;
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

void tracking_close(Tracking *tracking)
{
    for (int i = 0; i < tracking->slot_count; i++) {
        tracker_input_free(&tracking->slots[i].input);
        mover_scratch_free(&tracking->slots[i].movers);
    }
    for (size_t i = 0; i < tracking->logged; i++)
        free(tracking->log[i].failure);
    free(tracking->slots);
    free(tracking->log);
    registration_free(&tracking->registration);
    tracker_free(&tracking->tracker);
}

static const char *cause_of_loss(const Tracking *tracking, size_t sequence)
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
    if (registration_pose(&tracking->registration, frame->sequence, &frame->info.world_from_camera))
        return FRAME_CONVERTED;
    error_set(error, ERROR_INPUT, "%s: %s", frame->info.depth.name,
              cause_of_loss(tracking, frame->sequence));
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

/* The part that takes one frame at a time. */
static bool track_in_turn(Tracking *tracking, Frame *frame, TrackerInput *input, Error *error)
{
    uint64_t recording = frame->info.recording ? hash_text(0, frame->info.recording) : 0;
    if (recording != tracking->recording)
        tracker_interrupt(&tracking->tracker);
    tracking->recording = recording;
    bool takes_all_color =
        frame->rgbd.color_source == COLOR_REGISTERED || frame->rgbd.color_source == COLOR_SAME_VIEW;
    if (tracker_track(&tracking->tracker, input, frame->sequence, error) &&
        registration_note_frame(&tracking->registration, input, takes_all_color, error))
        return check_no_turntable(tracking, frame, error);
    frame_blame(frame, error);
    error->kind = ERROR_FATAL; /* the key frames may hold a part of it */
    return false;
}

FrameStatus tracking_follow(Tracking *tracking, FrameQueue *frames, Frame *frame,
                            bool is_needed_now, Error *error)
{
    TrackerInput *input = &tracking->slots[frame->slot].input;
    if (!tracker_input_prepare(input, frame_depth(frame), &frame->counts, error)) {
        frame_blame(frame, error);
        return FRAME_FAILED;
    }
    frame_end_step(frame, "prepare to track");
    if (!frame_queue_await_tracker(frames, frame, error))
        return FRAME_FAILED;
    frame_end_step(frame, "wait for tracker");
    if (!track_in_turn(tracking, frame, input, error))
        return FRAME_FAILED;
    if (is_needed_now &&
        !registration_relocalise(&tracking->registration, input->depth_map.queue, error)) {
        error->kind = ERROR_FATAL;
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
    if (!ARRAY_APPEND(tracking->log, tracking->logged, error, logged))
        return false;
    return report->status != FRAME_FAILED ||
           (tracking->log[tracking->logged - 1].failure = strdup(report->error.message)) ||
           fail_memory(error);
}

bool tracking_solve(Tracking *tracking, DeviceQueue *queue, StepListener listener, Error *error)
{
    for (int i = 0; i < tracking->slot_count; i++) {
        tracker_input_free(&tracking->slots[i].input);
        tracking->slots[i] = (TrackingSlot){0};
    }
    return registration_solve(&tracking->registration, queue, listener, error);
}

const char *tracking_failure(const Tracking *tracking, const Frame *frame)
{
    return frame->sequence < tracking->logged ? tracking->log[frame->sequence].failure : NULL;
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
    if (status == FRAME_CONVERTED && is_loaded && tracking->settings->processing.drops_movers)
        movers_drop(&frame->device, &tracking->tracker.keys, tracked->key, &tracked->frame_from_key,
                    &tracking->slots[frame->slot].movers);
    return status;
}
