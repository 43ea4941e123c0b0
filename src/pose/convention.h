/* The conventions by which the same stored numbers give different poses. */
#pragma once

#include "base/transform.h"

/* The camera axes that poses assume. If they are unstated, a calibration's mount applies. */
typedef enum { POSE_AXES_UNSTATED, POSE_AXES_CAMERA, POSE_AXES_OPENGL, POSE_AXES_ROS } PoseAxes;

/* Zeroed, it takes a pose as its file's reader gives it. */
typedef struct {
    bool is_inverse;      /* the stored pose maps the world to the camera */
    bool is_scalar_first; /* the quaternion that was read as x y z w is w x y z */
    int unit_power;       /* a stored position is in units of 10 to this power metres */
    PoseAxes axes;
} PoseConvention;

/* The parts of a convention, as bits. */
enum {
    CONVENTION_DIRECTION = 1 << 0,
    CONVENTION_ORDER = 1 << 1,
    CONVENTION_UNIT = 1 << 2,
    CONVENTION_AXES = 1 << 3,
    CONVENTION_ALL = (1 << 4) - 1,
    CONVENTION_COLUMNS = 1 << 4 /* only for doubts: whether the numbers are these poses at all */
};

/* A reason not to trust poses, unless the depth confirms the parts in doubt. None when zeroed. */
typedef struct {
    unsigned parts;
    const char *text; /* "cause; way out", static or borrowed */
} PoseDoubt;

/* Where the camera sits on the body that the poses describe. */
typedef struct {
    Transform body_from_camera;
    bool is_calibrated; /* a calibration states it, so any stated axes replace it */
} Mount;

/* The parts in which two conventions differ. */
unsigned conventions_differ(PoseConvention a, PoseConvention b);
/* Returns world_from_body, which does not depend on the axes. */
Transform convention_read(PoseConvention convention, const Transform *stored);
/* The inverse of that. */
Transform convention_store(PoseConvention convention, const Transform *world_from_body);
/* Returns body_from_camera, for a camera with x right, y down and z forward. */
Transform mount_with_axes(const Mount *mount, PoseAxes axes);
