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
} Conveyor;

/* It borrows the plan and the summary. Call conveyor_close whatever the result. */
bool conveyor_open(Conveyor *conveyor, Plan *plan, int threads, Listener listener, Summary *summary,
                   Error *error);
void conveyor_close(Conveyor *conveyor);

/* NULL when there are no more frames, or the run has stopped. */
Job *conveyor_take(Conveyor *conveyor);
/* Gives the job back. Any failure but one of its own input stops the run. */
void conveyor_finish(Conveyor *conveyor, Job *job);

/* Frames are decoded while the device opens; this lets them go on. */
void conveyor_start(Conveyor *conveyor);
/* Only the first cause is kept. */
void conveyor_stop(Conveyor *conveyor, const Error *cause);

/* These are false, with the cause, if the run has stopped. */
bool conveyor_await_start(Conveyor *conveyor, Error *error);
/* Waits until every earlier frame is finished. The turn lasts until conveyor_finish. */
bool conveyor_await_turn(Conveyor *conveyor, const Job *job, Error *error);
