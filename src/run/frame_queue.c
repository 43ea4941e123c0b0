#include "run/frame_queue.h"

#include <stdlib.h>

#include "run/settings.h"

/* How far the quick threads may run ahead of a slow frame. */
enum { JOBS_A_THREAD = 4 };
_Static_assert(JOBS_MAX *JOBS_A_THREAD < PLAN_FRAMES_KEPT, "a frame under way needs its strings");

bool conveyor_open(Conveyor *conveyor, Plan *plan, int threads, Listener listener, Summary *summary,
                   Error *error)
{
    size_t ring_size = (size_t)threads * JOBS_A_THREAD;
    *conveyor = (Conveyor){.plan = plan,
                           .listener = listener,
                           .summary = summary,
                           .ring = calloc(ring_size, sizeof(Job)),
                           .ring_size = ring_size,
                           .intake = PTHREAD_MUTEX_INITIALIZER,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER};
    return conveyor->ring || fail_memory(error);
}

void conveyor_close(Conveyor *conveyor)
{
    free(conveyor->ring);
}

static void stop_locked(Conveyor *conveyor, const Error *cause)
{
    if (!conveyor->is_stopped) {
        conveyor->error = *cause;
        conveyor->error.kind = cause->kind == ERROR_INPUT ? ERROR_FATAL : cause->kind;
    }
    conveyor->is_stopped = true;
    pthread_cond_broadcast(&conveyor->changed);
}

void conveyor_stop(Conveyor *conveyor, const Error *cause)
{
    pthread_mutex_lock(&conveyor->lock);
    stop_locked(conveyor, cause);
    pthread_mutex_unlock(&conveyor->lock);
}

void conveyor_start(Conveyor *conveyor)
{
    pthread_mutex_lock(&conveyor->lock);
    conveyor->is_started = true;
    pthread_cond_broadcast(&conveyor->changed);
    pthread_mutex_unlock(&conveyor->lock);
}

static bool await(Conveyor *conveyor, bool needs_start, size_t reported, Error *error)
{
    pthread_mutex_lock(&conveyor->lock);
    while (!conveyor->is_stopped &&
           ((needs_start && !conveyor->is_started) || conveyor->reported < reported))
        pthread_cond_wait(&conveyor->changed, &conveyor->lock);
    bool goes_on = !conveyor->is_stopped;
    if (!goes_on)
        *error = conveyor->error;
    pthread_mutex_unlock(&conveyor->lock);
    return goes_on;
}

bool conveyor_await_start(Conveyor *conveyor, Error *error)
{
    return await(conveyor, true, 0, error);
}

bool conveyor_await_turn(Conveyor *conveyor, const Job *job, Error *error)
{
    return await(conveyor, true, job->sequence, error);
}

static Job *take_next(Conveyor *conveyor)
{
    Error error;
    size_t sequence = conveyor->taken, size = conveyor->ring_size;
    if (!await(conveyor, false, sequence < size ? 0 : sequence - size + 1, &error))
        return NULL;
    Job *job = &conveyor->ring[sequence % size];
    FrameReport *report = &job->report;
    *report = (FrameReport){0};
    if (!plan_next(conveyor->plan, &conveyor->is_stopped, &report->frame, &report->notes, &error)) {
        conveyor_stop(conveyor, &error);
        return NULL;
    }
    if (!report->frame.depth.path)
        return NULL;
    job->sequence = conveyor->taken++;
    return job;
}

Job *conveyor_take(Conveyor *conveyor)
{
    pthread_mutex_lock(&conveyor->intake);
    Job *job = take_next(conveyor);
    pthread_mutex_unlock(&conveyor->intake);
    return job;
}

static void add_to_summary(Summary *summary, const FrameReport *report)
{
    Stamp *stamp = &summary->stamp;
    bool is_converted = report->status == FRAME_CONVERTED;
    if (is_converted && summary->frames[FRAME_CONVERTED] == 0)
        stamp->upright = report->stamp.upright;
    if (is_converted || report->status == FRAME_EMPTY)
        stamp_add_frame(stamp, &report->stamp);
    stamp->is_partial |= report->status == FRAME_FAILED;
    for (int verdict = 0; is_converted && verdict < VERDICT_COUNT; verdict++)
        summary->tally.pixels[verdict] += report->tally.pixels[verdict];
    summary->frames[report->status]++;
    summary->points += report->points;
    summary->faces += report->faces;
}

static void report(Conveyor *conveyor, const FrameReport *report)
{
    Error error;
    add_to_summary(conveyor->summary, report);
    if (!conveyor->listener.hear(conveyor->listener.context, report, &error))
        stop_locked(conveyor, &error);
}

void conveyor_finish(Conveyor *conveyor, Job *job)
{
    pthread_mutex_lock(&conveyor->lock);
    if (job->report.status == FRAME_FAILED && job->report.error.kind != ERROR_INPUT)
        stop_locked(conveyor, &job->report.error);
    job->is_done = true;
    while ((job = &conveyor->ring[conveyor->reported % conveyor->ring_size])->is_done) {
        report(conveyor, &job->report);
        job->is_done = false;
        conveyor->reported++;
    }
    pthread_cond_broadcast(&conveyor->changed);
    pthread_mutex_unlock(&conveyor->lock);
}
