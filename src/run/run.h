/*
 * One plan's frames into one sink, on worker threads. The caller owns the device, which may serve
 * many runs. It is handed over after the start, so that frames are loaded while it opens.
 */
#pragma once

#include "base/output.h"
#include "run/worker.h"

/* The run borrows all of it until run_close. */
typedef struct {
    Plan *plan;              /* open */
    const char *viewer_copy; /* where to write one, or NULL */
    Listener listener;
    TempFiles *temp_files;
    Summary *summary; /* gets the result */
} RunRequest;

/* It must not move between run_start and run_close. */
typedef struct {
    RunState state;
    Listener listener; /* the request's */
    Output poses;      /* open under --save-poses */
    size_t pose_count;
    Worker *workers;
    int worker_count, running_threads;
} Run;

/* Opens the sink and starts the workers. If it succeeds, call run_finish or run_cancel next. */
bool run_start(Run *run, const RunRequest *request, Error *error);
/* Converts all frames. It fails only if the run had to stop; bad frames go to the listener. */
bool run_finish(Run *run, DeviceContext *device, Error *error);
/* Stops the run for this cause, and leaves in it the cause that came first. Always false. */
bool run_cancel(Run *run, Error *cause);
/* Call it whatever the results, and before the device closes. */
void run_close(Run *run);
