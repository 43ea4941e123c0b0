/* Decides whether poses make their frames agree, or would by another convention. */
#pragma once

#include "check/views.h"

typedef enum {
    VERDICT_STANDS,        /* the frames do not contradict the poses, or nothing can be told */
    VERDICT_OTHER_FITS,    /* one other convention clearly fits */
    VERDICT_SEVERAL_FIT,   /* several fit alike, and clearly better than the given one */
    VERDICT_OTHER_SCALE,   /* the positions fit at a scale that is no power of ten */
    VERDICT_TOO_FAR_APART, /* a rig's cameras are a hundred times further apart than they see */
    VERDICT_CONTRADICTED   /* and no convention fits */
} VerdictKind;

typedef struct {
    VerdictKind kind;
    /* The convention that fits best, and one that fits as well. Units are against the depth's. */
    PoseConvention best, rival;
    bool is_untested;   /* no two views overlap by the given poses */
    unsigned confirmed; /* the parts of `best` that the depth clearly shows */
    double scale;       /* about that by which the positions fit, for VERDICT_OTHER_SCALE */
    size_t recording;   /* that of the views which are contradicted most */
} Verdict;

/*
 * There must be a pair of views. Their poses were read by `given`. Conventions that differ from it
 * only in the parts that are `open` are preferred.
 */
bool verdict_find(DeviceQueue *queue, const Views *views, PoseConvention given, unsigned open,
                  Verdict *verdict, Error *error);
