/* Runs the kernels that measure how well two views agree, and that align them. */
#pragma once

#include "check/views.h"

/* A pose for each view: world_from_camera. */
typedef struct {
    Transform items[VIEWS_CHECKED_MAX];
} PoseSet;

/* Set the first two members, which it borrows, and zero the rest. */
typedef struct {
    DeviceQueue *queue;
    const Views *views;
    DeviceBuffer thumbnails, points, normals, trials, results;
    bool has_points;
    Trial *waiting;
    size_t waiting_count;
} Gauge;

/* The second camera of a pair from the first. */
Transform pair_pose(const Views *views, int pair, const PoseSet *poses);

/* Adds two trials: the pair by this pair_pose, in both directions. */
bool gauge_add(Gauge *gauge, int pair, const Transform *pose, Error *error);
/* Has gauge_align keep the rotation of the two trials that were added last. */
void gauge_only_shift(Gauge *gauge);
/* As gauge_add, for every pair. */
bool gauge_add_all(Gauge *gauge, const PoseSet *poses, Error *error);
/* Each of these makes the trials that were added, and forgets them. This sums each two. */
bool gauge_measure(Gauge *gauge, Agreement *sums, Error *error);
/* Gives a pair_pose for each trial. */
bool gauge_align(Gauge *gauge, Transform *poses, Error *error);
void gauge_free(Gauge *gauge);

void agreement_add(Agreement *sum, const Agreement *more);
/* True if enough points were scored to judge a pair by. */
bool agreement_overlaps(const Agreement *pair);
/* The mean score of the points that were scored. The pair must overlap. */
double agreement_mean(const Agreement *pair);
/* The same, but it is lowered for a small overlap, and is 0 for none. */
double agreement_score(const Agreement *sum);
