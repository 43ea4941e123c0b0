/* A whole run: the device, the workers, and the merged cloud if there is one. */
#pragma once

#include "run/plan.h"
#include "run/report.h"
#include "run/settings.h"

typedef struct {
    const Settings *settings;
    Plan *plan;              /* open */
    const char *viewer_copy; /* where to write one, or NULL */
    Listener listener;
    int device;
    TempFiles *temp_files;
} Run;

/* Fails only if the run had to stop: frames that fail alone go to the listener and the summary. */
bool run_frames(const Run *run, Summary *summary, Error *error);
