/* A result that lacks frames is marked so, and never replaces a complete one. */
#pragma once

#include "run/plan.h"
#include "run/report.h"

/* Once all frames are reported, marks the summary's provenance as partial or as a shard's. */
void partial_judge(const Plan *plan, Summary *summary);
/* Fails if the run's merge, preview or poses are incomplete, and would replace a file that holds
 * other frames. */
bool partial_check_outputs(const OutputChoices *output, const Summary *summary, bool has_merge,
                           bool has_poses, Error *error);
