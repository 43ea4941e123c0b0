/* Finds the frames in a folder, however it is laid out. */
#pragma once

#include "source/recording.h"

/* Fills in the recording's frames, layout and folders. */
bool layout_find_frames(Recording *recording, const char *folder, double max_time_diff,
                        Notes *notes, Error *error);

/* True for a folder such as depth/ or Replica's results/, whose parent is the recording. */
bool layout_is_part_of_recording(const char *folder);
