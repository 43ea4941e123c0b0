/* Camera poses as a file states them, and the pose at any time between them. */
#pragma once

#include "base/memory.h"
#include "pose/convention.h"
#include "pose/found_focal.h"
#include "pose/sense.h"

#define TRAJECTORY_SIZE_MAX (32 * MEBIBYTE)

typedef struct {
    double label;        /* what it is looked up by: a time, frame number or index in the file */
    double time;         /* used only if the trajectory has_times_too */
    Transform transform; /* not finite where tracking was lost */
    Quaternion rotation; /* the same rotation, if the trajectory is timed */
    size_t camera;       /* its index among the trajectory's cameras, if there are any */
} Pose;

/* A camera beside a pose. What it leaves out is 0, and all is 0 if not all of it was understood. */
typedef struct {
    double fx, fy, cx, cy, width, height;
    double lens[5]; /* in OpenCV's order */
} PoseCamera;

enum { SENSE_NAME_SIZE = 64 };

/* Empty when zeroed. It owns its poses and its cameras. */
typedef struct {
    const char *path; /* borrowed */
    Pose *poses;      /* sorted by label */
    size_t count;
    PoseCamera *cameras; /* none, or one for each pose */
    size_t camera_count;
    PoseUse use;
    Sense sense;                      /* by the format's definition, or by a key or a title */
    char sense_name[SENSE_NAME_SIZE]; /* that key or title */
    bool names_opengl;                /* their key says that the camera has OpenGL's axes */
    bool states_unit;                 /* of its positions, which have been converted to metres */
    bool guesses_order;    /* it has quaternions, and nothing says that they are x y z w */
    bool is_array;         /* it was read from NPY or NPZ */
    bool labels_are_times; /* its labels are read as times */
    bool has_times_too;    /* its labels are frame numbers, and it states times too */
    bool is_labelled;      /* the file gives each pose a time or a number */
    double per_second;     /* time units per second: 1000 for milliseconds */
    bool is_ours;          /* --save-poses wrote it, so a frame that it lacks has no pose */
    bool is_of_rig;   /* it wrote it for a camera of a rig, so its one pose holds for all frames */
    FoundFocal focal; /* that it was saved with */
    PoseDoubt doubt;
} Trajectory;

void trajectory_free(Trajectory *trajectory);

/* True if the labels are 0, 1, 2 and so on, which may just be indices, not frame numbers. */
bool trajectory_is_sequential(const Trajectory *trajectory);
/* The resolution and the largest value of a label that --save-poses writes. */
#define OWN_LABEL_STEP 1e-6
#define OWN_LABEL_MAX 0x1p53
/* Rounds a time or a frame number to that resolution. */
double trajectory_own_label(double value);
/* How many poses have a smaller label. */
size_t trajectory_count_before(const Trajectory *trajectory, double label);
/* The usual step from one label to the next, or 0. There must be a pose. */
bool trajectory_median_step(const Trajectory *trajectory, double *step, Error *error);
/* Seconds: the longest gap to interpolate across. A chosen limit, three frame periods at 30 Hz. */
#define POSE_GAP_MAX 0.1
/*
 * Finds the pose at `label`; false if there is no finite one. If labels are times, `per_second` is
 * their units per second, and it interpolates, but never across more than POSE_GAP_MAX. If
 * `per_second` is 0, or the trajectory is ours, the label must match.
 */
bool trajectory_at(const Trajectory *trajectory, double label, double per_second, Transform *pose);
/* The same, with another limit on the gap. */
bool trajectory_between(const Trajectory *trajectory, double label, double gap_max,
                        double per_second, Transform *pose);
/* Switches the labels from frame numbers to times, if it has both. */
void trajectory_use_times(Trajectory *trajectory);
/* The same, but only if the times span `seconds`. */
void trajectory_prefer_times(Trajectory *trajectory, double seconds);
/* The camera of the pose nearest to `label`. The trajectory must have cameras. */
const PoseCamera *trajectory_camera_at(const Trajectory *trajectory, double label);
/* Reads all poses by another convention than the one that they were read by. */
void trajectory_reread(Trajectory *trajectory, PoseConvention from, PoseConvention to);

/* For the readers. `unit` and `place` locate the pose in messages: "line", 7. */
bool trajectory_add(Trajectory *trajectory, Pose pose, const char *unit, long place, Error *error);
/* The same, from a row-major 4x4 matrix. */
bool trajectory_add_matrix(Trajectory *trajectory, double label, const double matrix[16],
                           const char *unit, long place, Error *error);
/* Labels a pose that was added. `time` counts if the trajectory has_times_too. */
bool trajectory_set_label(Trajectory *trajectory, size_t index, double label, double time,
                          const char *unit, long place, Error *error);
/* Converts all positions from a stated unit. */
void trajectory_take_unit(Trajectory *trajectory, double per_metre);
/* Adds to its doubt. `text` is static. */
void trajectory_doubt(Trajectory *trajectory, unsigned parts, const char *text);
/* Takes the direction from a key or a title, if that states one. */
void trajectory_take_sense(Trajectory *trajectory, const char *name);
/* The same from the name of a file or a folder, unless a key or a title has stated it. */
void trajectory_take_name(Trajectory *trajectory, const char *path);
/* Gives the pose at `index` its camera. */
bool trajectory_add_camera(Trajectory *trajectory, size_t index, PoseCamera camera, Error *error);
/* Call it after adding the last pose; there must be one. It also detects the unit of the times. */
void trajectory_sort(Trajectory *trajectory);
