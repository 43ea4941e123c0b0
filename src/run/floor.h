/* --axes floor, and the up of a merge that is written before all of it is known. */
#pragma once

#include "run/crew.h"
#include "run/tracking.h"

/* True if the frames share no world, so that under --axes floor each is levelled by itself. */
bool floor_is_per_frame(const Plan *plan);
/* Completes `place` from a frame that is loaded, and not yet prepared. */
bool floor_find_in_frame(Worker *worker, const Settings *settings, PlaceChoices *place,
                         Error *error);
/*
 * Completes `place` from a sample of the frames of all shards, and rewinds the plan. Without --axes
 * floor it only sets the up, if that shows. `tracking` is solved, or NULL for the given poses.
 */
bool floor_find_in_plan(Crew *crew, Tracking *tracking, PlaceChoices *place, Notes *notes,
                        Error *error);
