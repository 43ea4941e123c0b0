/* Joins depth and colour images into frames: by time or by name, never by position. */
#pragma once

#include "recording/recording.h"

#define MAX_TIME_DIFF_DEFAULT 0.02

/*
 * Sorts both sets and adds the pairs to the recording, by time if every entry has one. With no
 * colour at all, each depth image is a frame.
 */
bool pair_images(Recording *recording, Entries *depths, Entries *colors, double max_time_diff,
                 Notes *notes, Error *error);
