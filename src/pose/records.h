/* Trajectories that are written a pose at a time, in a list or under a key for each frame. */
#pragma once

#include "text/document.h"

/*
 * Gives an object with one list for each of the records' keys, or else the root as it is. The
 * caller releases it. NULL without memory.
 */
json_t *records_to_lists(Node root);
