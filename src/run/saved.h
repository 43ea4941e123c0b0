/* A run whose input is saved files, and no frames. */
#pragma once

#include "plan/settings.h"
#include "run/report.h"

/* The run borrows all of it. */
typedef struct {
    char *const *paths;
    size_t count;
    const Settings *settings;
    const char *viewer_copy; /* where to write one, or NULL */
    DeviceOpener device;     /* asked only if saved_needs_device */
    TempFiles *temp_files;
    Summary *summary; /* zeroed; it gets the outcome, the totals and the notes */
} SavedRequest;

static inline bool saved_needs_device(const OutputChoices *output)
{
    return output->preview || output->voxel > 0;
}

bool saved_run(const SavedRequest *request, Error *error);
