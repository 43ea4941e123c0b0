/* All that a command line asks of a run. */
#pragma once

#include "camera/rig.h"
#include "cloud/formats.h"
#include "device/devices.h"
#include "frame/processing.h"
#include "run/plan.h"

enum { JOBS_MAX = 256 };

typedef enum { AXES_CAMERA, AXES_OPENGL, AXES_ROS } Axes;

/* It borrows its strings. */
typedef struct {
    PlanChoices plan;
    CameraChoices cameras;
    Processing processing;
    CloudStyle style; /* without a format, each output's suffix decides */
    Axes axes;
    bool mirror;
    double voxel; /* 0: off */
    bool view;
    bool skip_existing, profile;
    int jobs, device;
} Settings;

/* From a camera with this pose to the output's coordinates. */
Transform settings_to_output(const Settings *settings, const Transform *pose);

static inline bool settings_want_picture(const Settings *settings)
{
    return settings->view || settings->plan.preview;
}
