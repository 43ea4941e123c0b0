/* All that a command line asks of a run. */
#pragma once

#include "camera/rig.h"
#include "frame/processing.h"
#include "sink/kind.h"
#include "source/kind.h"

enum { JOBS_MAX = 256 };

typedef enum { AXES_CAMERA, AXES_OPENGL, AXES_ROS } Axes;

/* It borrows its strings. */
typedef struct {
    SourceChoices source;
    CameraChoices cameras;
    bool mirror;
    Processing processing;
    Axes axes;
    OutputChoices output;
    const char *dump_folder;     /* may be NULL */
    const char *other_inputs[4]; /* calibration files and the colour table, or NULL */
    bool prints_json, skip_existing, profile;
    int jobs;
} Settings;

/* From a camera with this pose to the output's coordinates. */
Transform settings_to_output(const Settings *settings, const Transform *pose);
