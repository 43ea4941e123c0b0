/* The timestamped lists of TUM RGB-D and ICL-NUIM: depth.txt, rgb.txt and association files. */
#pragma once

#include "source/recording.h"

bool tum_has_lists(const SearchFolder *folder);
/* The preset for the sequence named in the header of the folder's depth.txt, or NULL. */
const char *tum_preset_beside(const char *folder);

/* Adds the frames, and sets layout_calibration from a list's header or the folder's name. */
bool tum_read_lists(Recording *recording, const SearchFolder *folder, double max_time_diff,
                    Notes *notes, Error *error);
