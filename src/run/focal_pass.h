/* Finds the focal length of each recording whose camera nothing states, from a few frames. */
#pragma once

#include "run/crew.h"

/*
 * It gives the plan what it finds, and rewinds it; any spool must be complete. It fails if the
 * frames do not show the focal length of a camera that is no Kinect. `is_found` says if it has
 * found any.
 */
bool focal_pass_run(Crew *crew, const Listener *listener, bool *is_found, Error *error);
