/* The part of a plan that names what is written, and holds each name against the guard. */
#pragma once

#include "run/plan.h"

/* Takes in all that the plan holds so far, and checks the outputs that belong to the whole run. */
bool outputs_open(Plan *plan, Notes *notes, Error *error);
/* Adds a frame's files to the inputs, and names and claims its outputs. */
bool outputs_add_frame(Plan *plan, FrameInfo *frame, Notes *notes, Error *error);
/* Fails if the frame's own outputs would destroy a file. */
bool outputs_check_frame(Plan *plan, const FrameInfo *frame, Error *error);
/* The same for the one cloud and the preview. */
bool outputs_check_run(Plan *plan, Error *error);
