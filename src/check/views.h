/* The few frames on which poses are checked, as thumbnails, and the pairs of them to compare. */
#pragma once

#include "frame/frame.h"

#include "check/thumbnail.h"

enum { VIEWS_CHECKED_MAX = 64, PARTNERS_MAX = 3, PAIRS_MAX = PARTNERS_MAX * VIEWS_CHECKED_MAX };

typedef struct {
    bool is_taken; /* false if its frame could not be read, or has no depth */
    Transform world_from_camera;
    Mount mount;
    double assumed_scale; /* the depth scale, or 0 if it is stated */
    size_t recording;     /* in a set from several recordings, the index of its own */
    bool is_settled;      /* its pose stays as it is under any convention */
} View;

/* Empty when zeroed. It is large, so keep it on the heap. */
typedef struct {
    View items[VIEWS_CHECKED_MAX];
    Thumbnail thumbnails[VIEWS_CHECKED_MAX];
    int count;
    int pairs[PAIRS_MAX][2];
    int pair_count;
    bool is_across;      /* the pairs are of different recordings */
    bool is_one_instant; /* the views are a rig's, so nothing has moved between them */
    bool is_video; /* the pairs are frames that follow each other closely in a long recording */
} Views;

/* Fills in one view from a loaded frame. Threads may do so at once for different views. */
void views_take(Views *views, int index, const Frame *frame, const Processing *processing);
void views_copy(Views *to, int at, const Views *from, int index);
/* Adds a pair, unless it is there already or lacks a view. */
void views_pair(Views *views, int a, int b);
/* Pairs each view with the few that are turned least against it. */
void views_pair_nearest(Views *views);
/* Drops the readings that the given poses put outside the box. */
void views_crop(Views *views, const Transform *output_from_world, const Bounds *box);

/* The angle between two orientations, in radians. It is the same under every convention. */
double turn_between(const Transform *a, const Transform *b);
