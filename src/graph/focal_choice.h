/* Chooses the pairs of key frames that are likely to show the focal length. */
#pragma once

#include "graph/focal_pairs.h"

/*
 * Replaces the pairs, of which it sets only the proposals, and the registration's graph.
 * `is_connected` says if most key frames fit another, so that no other focal length would give
 * more pairs.
 */
bool focal_pairs_choose(FocalPairs *pairs, bool *is_connected, Error *error);
