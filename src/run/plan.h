/* The frames that a run will convert: the source's, each with its outputs named and checked. */
#pragma once

#include "run/output_names.h"

/* Closed when zeroed. It must not move while open. */
typedef struct {
    const Settings *settings;
    Source source;
    OutputNames outputs;
    bool has_given_frame, merges_color;
} Plan;

/* It borrows the settings. Call plan_close whatever the result. */
bool plan_open(Plan *plan, const Settings *settings, Notes *notes, Error *error);
/*
 * May wait for a stream until `*stop`; `stop` may be NULL. What is wrong with one frame alone
 * becomes its `problem`. Its strings last as SOURCE_FRAMES_KEPT says.
 */
NextResult plan_next(Plan *plan, const atomic_bool *stop, FrameInfo *frame, Notes *notes,
                     Error *error);
/* Starts again from the first frame. Not for a stream. */
void plan_rewind(Plan *plan);
void plan_close(Plan *plan);
