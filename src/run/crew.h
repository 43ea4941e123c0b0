/* The worker threads of a run, which take the plan's frames through one pass after another. */
#pragma once

#include "plan/trial.h"
#include "run/frame_queue.h"

typedef struct Crew Crew;

/* It keeps its frame's memory and its queue from pass to pass. */
typedef struct Worker {
    Crew *crew;
    struct Worker *spare; /* one that this worker starts if that pays, and waits for; or NULL */
    pthread_t thread;
    Frame frame;
    DeviceQueue queue;
    HomeVerdict home;
} Worker;

/* One walk over all frames of the plan. The crew borrows it for that long. */
typedef struct {
    /* Works on worker->frame and fills in its report. It runs on many threads at once. */
    void (*visit)(void *context, Worker *worker, FrameReport *report);
    void *context;
    Listener listener; /* gets the reports in order */
    Summary *summary;  /* gets their sums */
} Pass;

/* Closed when zeroed. It must not move while open, and borrows the plan. */
struct Crew {
    Plan *plan;
    DeviceOpener opener;
    DeviceContext *device; /* NULL until the first pass has opened it */
    Worker *workers;
    int count, regular_count; /* the others are spares */
    /* During a pass: */
    const Pass *pass;
    FrameQueue frames;
};

/* Call crew_close whatever the result, and before the device closes. */
bool crew_open(Crew *crew, Plan *plan, DeviceOpener opener, Error *error);
/* Fails only if the pass had to stop; bad frames go to its listener. */
bool crew_run_pass(Crew *crew, const Pass *pass, Error *error);
/* Between passes. Each opens the device, unless that is open. */
bool crew_open_device(Crew *crew, Error *error);
DeviceQueue *crew_lend_queue(Crew *crew, Error *error); /* NULL on failure */
/* After the last pass: frees the frames' memory, and lends a queue. NULL on failure. */
DeviceQueue *crew_retire(Crew *crew, Error *error);
void crew_close(Crew *crew);

/* During a pass: waits for the device, and opens the worker's queue if that is not open yet. */
bool worker_await_device(Worker *worker, Error *error);
/* Loads its frame. If the depth leaves the unit open, the other frames in its folder settle it. */
bool worker_load(Worker *worker, const Settings *settings, Error *error);
