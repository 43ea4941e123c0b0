/* Camera poses as a file states them, and the pose at any time between them. */
#pragma once

#include "base/memory.h"
#include "base/transform.h"

typedef struct {
    double label;        /* a time, a frame's number, or its place in the file */
    double time;         /* if the trajectory has spare times */
    Transform transform; /* not finite where tracking was lost */
    Quaternion rotation; /* the same rotation, if the trajectory is timed */
} Pose;

/* Empty when zeroed. It owns its poses. */
typedef struct {
    const char *path; /* borrowed */
    Pose *poses;      /* by label */
    size_t count;
    bool timed;
    bool has_times_too;    /* its labels are frame numbers, and it states times too */
    bool is_labelled;      /* the file gives each pose a time or a number */
    double per_second;     /* how many of a time's units make one */
    bool world_to_camera;  /* what the format says of its matrices */
    bool mentions_inverse; /* a remark in it speaks of world to camera */
    const char *warning;   /* static: something odd that did not stop the reader, or NULL */
} Trajectory;

void trajectory_free(Trajectory *trajectory);

/* True if the labels are 0, 1, 2 and so on, which may be no more than places in the file. */
bool trajectory_is_sequential(const Trajectory *trajectory);
/*
 * False if there is no finite pose at this label. If labels are times, of which `per_second` make
 * a second, it interpolates, but never across a gap of over 0.1 s. With 0 it takes the label alone.
 */
bool trajectory_at(const Trajectory *trajectory, double label, double per_second, Transform *pose);
/* Makes spare times the labels, if this many seconds lie among them. */
void trajectory_prefer_times(Trajectory *trajectory, double seconds);
void trajectory_invert(Trajectory *trajectory);

/* For the readers. `unit` and `place` say where the pose stands: "line", 7. */
bool trajectory_add(Trajectory *trajectory, Pose pose, const char *unit, long place, Error *error);
/* The same, from 16 numbers by rows. */
bool trajectory_add_matrix(Trajectory *trajectory, double label, const double matrix[16],
                           const char *unit, long place, Error *error);
/* Call it once all poses, at least one, are added. It also finds the unit of their times. */
void trajectory_sort(Trajectory *trajectory);
