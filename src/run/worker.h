/* A thread that takes frames from source to sink, one after another. */
#pragma once

#include "run/frame_queue.h"
#include "run/trial.h"
#include "sink/sink.h"
#include "track/tracker.h"

/* What the workers share. */
typedef struct {
    const Settings *settings;
    FrameQueue frames;
    Tracker tracker; /* open under --track */
    Sink sink;
} RunState;

/* Set `state`, `spare` and the frame's slot, and zero the rest. */
typedef struct Worker {
    RunState *state;
    struct Worker *spare; /* one that this worker starts if that pays, and waits for; or NULL */
    pthread_t thread;
    Frame frame;
    DeviceQueue queue;
    HomeVerdict home;
} Worker;

/* The thread's function; it takes a Worker. */
void *worker_run(void *argument);
/* Waits for the device, and opens the worker's queue if that is not open yet. */
bool worker_open_queue(Worker *worker, Error *error);
void worker_free(Worker *worker);
