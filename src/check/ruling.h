/* Turns a verdict into what a run does: use the poses, read them otherwise, or refuse them. */
#pragma once

#include "check/verdict.h"
#include "recording/poses.h"

/* The poses that were checked. It borrows its strings. */
typedef struct {
    const char *source; /* what messages call them */
    PoseConvention convention;
    unsigned unstated;
    PoseDoubt doubt;
    bool is_fixed;
    bool will_be_refined; /* so they may be rough */
    bool is_too_late;     /* the frames have been used, so the poses cannot be read again */
    const char *culprit;  /* NULL, or the one of several recordings that is contradicted most */
} PoseCase;

PoseCase pose_case_of(const Poses *poses);
/* The parts that a verdict may change: those that are unstated, and an assumed depth unit. */
unsigned pose_case_open_parts(const PoseCase *poses, const Views *views);

/*
 * Fills in how the poses are to be read, and notes any change. It fails if they are refused. A
 * doubt that the verdict does not lift is left to the caller.
 */
bool ruling_make(const PoseCase *poses, const Views *views, const Verdict *verdict,
                 PoseRuling *ruling, Notes *notes, Error *error);
