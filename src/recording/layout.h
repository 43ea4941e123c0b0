/* Finds the frames in a folder, however it is laid out. */
#pragma once

#include "recording/recording.h"

/* Fills in the recording's frames, layout and places. */
bool layout_find_frames(Recording *recording, const char *folder, double max_time_diff,
                        Notes *notes, Error *error);
