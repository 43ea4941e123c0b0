/* All that a command line asks of a run. */
#pragma once

#include "cloud/formats.h"
#include "frame/convert.h"
#include "run/plan.h"

enum { JOBS_MAX = 256 };

typedef enum { AXES_CAMERA, AXES_OPENGL, AXES_ROS } Axes;

/* It borrows its strings. */
typedef struct {
    PlanChoices plan;
    CameraChoices cameras;
    Processing processing;
    CloudStyle style;
    bool format_given; /* else each output's suffix decides */
    Axes axes;
    bool mirror;
    double voxel; /* 0: off */
    bool view;
    bool skip_existing, profile;
    int jobs, device;
} Settings;

/* The style of the file at `path`, which may be NULL. Fails if its format cannot hold the cloud. */
bool settings_style(const Settings *settings, const char *path, CloudStyle *style, Error *error);
/* From a camera with this pose to the output's coordinates. */
Transform settings_to_output(const Settings *settings, const Transform *pose);

static inline bool settings_want_picture(const Settings *settings)
{
    return settings->view || settings->plan.preview;
}
