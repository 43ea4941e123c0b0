#include "run/frame_queue.h"

#include <assert.h>
#include <stdlib.h>

/* Quick threads may run this far ahead of a slow frame. A waiting report holds no pixels. */
enum { REPORTS_PER_THREAD = 4 };
enum { RING_SIZE_MAX = JOBS_MAX * REPORTS_PER_THREAD };
_Static_assert(RING_SIZE_MAX - SOURCE_FRAMES_KEPT < 0, "an unreported frame needs its strings");

struct ReportSlot {
    FrameReport report;
    bool is_done, has_left_tracker;
    pthread_cond_t tracker_is_free; /* its own, as waking every thread would slow the next */
};

bool frame_queue_open(FrameQueue *frames, Plan *plan, int threads, Listener listener,
                      Summary *summary, Error *error)
{
    size_t ring_size = (size_t)threads * REPORTS_PER_THREAD;
    *frames = (FrameQueue){.plan = plan,
                           .listener = listener,
                           .summary = summary,
                           .ring = calloc(ring_size, sizeof(ReportSlot)),
                           .ring_size = ring_size,
                           .plan_lock = PTHREAD_MUTEX_INITIALIZER,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; frames->ring && i < ring_size; i++)
        frames->ring[i].tracker_is_free = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    return frames->ring || fail_memory(error);
}

void frame_queue_close(FrameQueue *frames)
{
    free(frames->ring);
}

static void stop_locked(FrameQueue *frames, const Error *cause)
{
    if (!frames->is_stopped) {
        frames->error = *cause;
        frames->error.kind = cause->kind == ERROR_INPUT ? ERROR_FATAL : cause->kind;
    }
    frames->is_stopped = true;
    for (size_t i = 0; i < frames->ring_size; i++)
        pthread_cond_signal(&frames->ring[i].tracker_is_free);
    pthread_cond_broadcast(&frames->changed);
}

void frame_queue_stop(FrameQueue *frames, const Error *cause)
{
    pthread_mutex_lock(&frames->lock);
    stop_locked(frames, cause);
    pthread_mutex_unlock(&frames->lock);
}

void frame_queue_set_device(FrameQueue *frames, DeviceContext *device)
{
    pthread_mutex_lock(&frames->lock);
    frames->device = device;
    pthread_cond_broadcast(&frames->changed);
    pthread_mutex_unlock(&frames->lock);
}

/* Waits for the device if it is needed, and until this many frames are reported. */
static bool await(FrameQueue *frames, bool needs_device, size_t reported, Error *error)
{
    pthread_mutex_lock(&frames->lock);
    while (!frames->is_stopped &&
           ((needs_device && !frames->device) || frames->reported < reported))
        pthread_cond_wait(&frames->changed, &frames->lock);
    bool goes_on = !frames->is_stopped;
    if (!goes_on)
        *error = frames->error;
    pthread_mutex_unlock(&frames->lock);
    return goes_on;
}

DeviceContext *frame_queue_await_device(FrameQueue *frames, Error *error)
{
    return await(frames, true, 0, error) ? frames->device : NULL;
}

bool frame_queue_await_turn(FrameQueue *frames, const Frame *frame, Error *error)
{
    /* An earlier frame may need the launch lock, so this one must have called queue_finish. */
    assert(!frame->device.queue || !frame->device.queue->holds_launch_lock);
    return await(frames, true, frame->sequence, error);
}

static ReportSlot *slot_of(const FrameQueue *frames, size_t sequence)
{
    return &frames->ring[sequence % frames->ring_size];
}

bool frame_queue_await_tracker(FrameQueue *frames, const Frame *frame, Error *error)
{
    assert(!frame->device.queue->holds_launch_lock);
    pthread_mutex_lock(&frames->lock);
    while (!frames->is_stopped && frames->tracked < frame->sequence)
        pthread_cond_wait(&slot_of(frames, frame->sequence)->tracker_is_free, &frames->lock);
    pthread_mutex_unlock(&frames->lock);
    return await(frames, false, 0, error);
}

static void leave_tracker_locked(FrameQueue *frames, const Frame *frame)
{
    if (frame->sequence < frames->tracked)
        return;
    ReportSlot *slot = slot_of(frames, frame->sequence);
    slot->has_left_tracker = true;
    for (; (slot = slot_of(frames, frames->tracked))->has_left_tracker; frames->tracked++)
        slot->has_left_tracker = false;
    pthread_cond_signal(&slot->tracker_is_free);
}

void frame_queue_leave_tracker(FrameQueue *frames, const Frame *frame)
{
    pthread_mutex_lock(&frames->lock);
    leave_tracker_locked(frames, frame);
    pthread_mutex_unlock(&frames->lock);
}

static FrameReport *take_next(FrameQueue *frames, Frame *frame)
{
    Error error;
    size_t sequence = frames->taken, size = frames->ring_size;
    /* The frame that had this slot before must have been reported. */
    if (!await(frames, false, sequence < size ? 0 : sequence - size + 1, &error))
        return NULL;
    pthread_mutex_lock(&frames->lock);
    size_t reported = frames->reported;
    pthread_mutex_unlock(&frames->lock);
    plan_release(frames->plan, reported);
    NextResult next =
        plan_next(frames->plan, &frames->is_stopped, &frame->info, &frame->notes, &error);
    if (next == NEXT_FAILED)
        frame_queue_stop(frames, &error);
    if (next != NEXT_FRAME)
        return NULL;
    frame->sequence = frames->taken++;
    return &slot_of(frames, sequence)->report;
}

FrameReport *frame_queue_take(FrameQueue *frames, Frame *frame)
{
    pthread_mutex_lock(&frames->plan_lock);
    FrameReport *report = take_next(frames, frame);
    pthread_mutex_unlock(&frames->plan_lock);
    return report;
}

void frame_queue_finish(FrameQueue *frames, const Frame *frame)
{
    ReportSlot *slot = slot_of(frames, frame->sequence);
    pthread_mutex_lock(&frames->lock);
    if (slot->report.status == FRAME_FAILED && slot->report.error.kind != ERROR_INPUT)
        stop_locked(frames, &slot->report.error);
    leave_tracker_locked(frames, frame);
    slot->is_done = true;
    for (; (slot = slot_of(frames, frames->reported))->is_done; frames->reported++) {
        Error error;
        summary_add(frames->summary, &slot->report);
        if (!frames->listener.on_frame(frames->listener.context, &slot->report, &error))
            stop_locked(frames, &error);
        slot->is_done = false;
    }
    pthread_cond_broadcast(&frames->changed);
    pthread_mutex_unlock(&frames->lock);
}
