/* What the command line says. parse.h fills it in. */
#pragma once

#include "device/devices.h"
#include "run/settings.h"

typedef enum {
    ACTION_CONVERT,
    ACTION_VIEW_INPUT, /* --view with no frame, and a cloud on standard input */
    ACTION_HELP,
    ACTION_BRIEF_HELP,
    ACTION_VERSION,
    ACTION_LIST_CAMERAS,
    ACTION_LIST_DEVICES,
    ACTION_COMPLETION
} Action;

/* It borrows from argv, and owns the colour table in its settings. */
typedef struct {
    Action action;
    Settings settings;
    int device; /* as for context_open */
    bool dry_run, quiet, verbose;
    /* Files that are read once the whole line is known to be right. Each may be NULL. */
    const char *camera, *color_camera, *extrinsics, *lut;
    DepthEncoding encoding;
    bool mask_min_given;
    Notes notes; /* on the line and on those files */
} Command;
