/*
 * Hands frames to threads in order and reports them in that order, however they finish. Only so
 * many are under way at once, so memory does not grow with the recording.
 */
#pragma once

#include <pthread.h>

#include "run/plan.h"
#include "run/report.h"

typedef struct {
    FrameReport report;
    size_t sequence;
    bool is_done;
} Job;

typedef struct {
    Plan *plan;
    Listener listener;
    Summary *summary;
    Job *ring;
    size_t ring_size;
    pthread_mutex_t intake; /* held while the plan is asked, which may wait for a pipe */
    size_t taken;
    pthread_mutex_t lock; /* for all below, and for the summary */
    pthread_cond_t changed;
    size_t reported;
    bool is_started;
    atomic_bool is_stopped;
    Error error; /* why it stopped */
} FrameQueue;

/* It borrows the plan and the summary. Call frame_queue_close whatever the result. */
bool frame_queue_open(FrameQueue *frames, Plan *plan, int threads, Listener listener,
                      Summary *summary, Error *error);
void frame_queue_close(FrameQueue *frames);

/* NULL when there are no more frames, or the run has stopped. */
Job *frame_queue_take(FrameQueue *frames);
/* Gives the job back. Any failure but one of its own input stops the run. */
void frame_queue_finish(FrameQueue *frames, Job *job);

/* Frames are decoded while the device opens; this lets them go on. */
void frame_queue_start(FrameQueue *frames);
/* Only the first cause is kept. */
void frame_queue_stop(FrameQueue *frames, const Error *cause);

/* These are false, with the cause, if the run has stopped. */
bool frame_queue_await_start(FrameQueue *frames, Error *error);
/* Waits until every earlier frame is finished. The turn lasts until frame_queue_finish. */
bool frame_queue_await_turn(FrameQueue *frames, const Job *job, Error *error);
