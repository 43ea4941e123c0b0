/* A result that lacks frames is marked so, and never replaces a complete one. */
#pragma once

#include "run/plan.h"
#include "run/report.h"

static inline bool partial_is_incomplete(const Provenance *provenance)
{
    return provenance->is_partial || provenance->shard_count > 1;
}

/* Once all frames are reported, marks the summary's provenance as partial or as a shard's. */
void partial_judge(const Plan *plan, Summary *summary);
/* Fails if the run's merge, preview or poses are incomplete, and would replace a complete file. */
bool partial_check_outputs(const OutputChoices *output, const Summary *summary, bool has_merge,
                           bool has_poses, Error *error);
