#include "run/frame_queue.h"

#include <stdlib.h>

#include "run/settings.h"

/* How far the quick threads may run ahead of a slow frame. */
enum { JOBS_A_THREAD = 4 };
_Static_assert(JOBS_MAX *JOBS_A_THREAD < SOURCE_FRAMES_KEPT, "a frame under way needs its strings");

bool frame_queue_open(FrameQueue *frames, Plan *plan, int threads, Listener listener,
                      Summary *summary, Error *error)
{
    size_t ring_size = (size_t)threads * JOBS_A_THREAD;
    *frames = (FrameQueue){.plan = plan,
                           .listener = listener,
                           .summary = summary,
                           .ring = calloc(ring_size, sizeof(Job)),
                           .ring_size = ring_size,
                           .intake = PTHREAD_MUTEX_INITIALIZER,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER};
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
    pthread_cond_broadcast(&frames->changed);
}

void frame_queue_stop(FrameQueue *frames, const Error *cause)
{
    pthread_mutex_lock(&frames->lock);
    stop_locked(frames, cause);
    pthread_mutex_unlock(&frames->lock);
}

void frame_queue_start(FrameQueue *frames)
{
    pthread_mutex_lock(&frames->lock);
    frames->is_started = true;
    pthread_cond_broadcast(&frames->changed);
    pthread_mutex_unlock(&frames->lock);
}

static bool await(FrameQueue *frames, bool needs_start, size_t reported, Error *error)
{
    pthread_mutex_lock(&frames->lock);
    while (!frames->is_stopped &&
           ((needs_start && !frames->is_started) || frames->reported < reported))
        pthread_cond_wait(&frames->changed, &frames->lock);
    bool goes_on = !frames->is_stopped;
    if (!goes_on)
        *error = frames->error;
    pthread_mutex_unlock(&frames->lock);
    return goes_on;
}

bool frame_queue_await_start(FrameQueue *frames, Error *error)
{
    return await(frames, true, 0, error);
}

bool frame_queue_await_turn(FrameQueue *frames, const Job *job, Error *error)
{
    return await(frames, true, job->sequence, error);
}

static Job *take_next(FrameQueue *frames)
{
    Error error;
    size_t sequence = frames->taken, size = frames->ring_size;
    if (!await(frames, false, sequence < size ? 0 : sequence - size + 1, &error))
        return NULL;
    Job *job = &frames->ring[sequence % size];
    FrameReport *report = &job->report;
    *report = (FrameReport){0};
    NextResult next =
        plan_next(frames->plan, &frames->is_stopped, &report->frame, &report->notes, &error);
    if (next == NEXT_FAILED)
        frame_queue_stop(frames, &error);
    if (next != NEXT_FRAME)
        return NULL;
    job->sequence = frames->taken++;
    return job;
}

Job *frame_queue_take(FrameQueue *frames)
{
    pthread_mutex_lock(&frames->intake);
    Job *job = take_next(frames);
    pthread_mutex_unlock(&frames->intake);
    return job;
}

static void add_to_summary(Summary *summary, const FrameReport *report)
{
    Provenance *provenance = &summary->provenance;
    bool is_converted = report->status == FRAME_CONVERTED;
    if (is_converted && summary->frames[FRAME_CONVERTED] == 0)
        provenance->upright = report->provenance.upright;
    if (is_converted || report->status == FRAME_EMPTY)
        provenance_add_frame(provenance, &report->provenance);
    provenance->is_partial |= report->status == FRAME_FAILED;
    for (int status = 0; is_converted && status < PIXEL_STATUS_COUNT; status++)
        summary->counts.pixels[status] += report->counts.pixels[status];
    summary->frames[report->status]++;
    summary->points += report->points;
    summary->faces += report->faces;
}

static void report(FrameQueue *frames, const FrameReport *report)
{
    Error error;
    add_to_summary(frames->summary, report);
    if (!frames->listener.on_frame(frames->listener.context, report, &error))
        stop_locked(frames, &error);
}

void frame_queue_finish(FrameQueue *frames, Job *job)
{
    pthread_mutex_lock(&frames->lock);
    if (job->report.status == FRAME_FAILED && job->report.error.kind != ERROR_INPUT)
        stop_locked(frames, &job->report.error);
    job->is_done = true;
    while ((job = &frames->ring[frames->reported % frames->ring_size])->is_done) {
        report(frames, &job->report);
        job->is_done = false;
        frames->reported++;
    }
    pthread_cond_broadcast(&frames->changed);
    pthread_mutex_unlock(&frames->lock);
}
