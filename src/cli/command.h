/* The parsed command line. command_parse fills it in. */
#pragma once

#include "base/path.h"
#include "device/devices.h"
#include "plan/settings.h"

typedef enum {
    ACTION_CONVERT,
    ACTION_END_KEEP_WARM, /* --keep-warm=0 with no frame */
    ACTION_INFO,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_LIST_CAMERAS,
    ACTION_LIST_DEVICES,
    ACTION_COMPLETION
} Action;

/* It borrows from argv, and owns the colour table in its settings. */
typedef struct {
    Action action;
    Settings settings;
    char **arguments; /* argv */
    int device;       /* as for context_open */
    double keep_warm; /* seconds; negative if it is not asked for */
    bool merge, as_given, info, quiet, verbose;
    /* Files to load once the whole command line has been checked. Each may be NULL. */
    const char *camera, *color_camera, *extrinsics, *transform, *mount, *lut;
    Path camera_files[2]; /* the first two, without a #NAME */
    char *const *saved;   /* the operands, if they are saved clouds; else NULL */
    size_t saved_count;
    const char *frames_option; /* the first option given that saved clouds do not take, or NULL */
    DepthEncoding encoding;
    bool seed_given, texture_given, preview_adjusted;
    Notes notes; /* warnings about the command line and those files */
} Command;
