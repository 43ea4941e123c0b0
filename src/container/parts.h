/* Finds the files of a recording that is a folder, as ROS 2's are. */
#pragma once

#include "match/entries.h"

/* True if the folder has a file with one of these suffixes, such as "mcap|db3". */
bool parts_are_in(const char *folder, const char *suffixes);
/*
 * Lists the files that metadata.yaml names, which need not exist. A killed recorder leaves none;
 * then it lists those with these suffixes, if they are numbered parts of one recording.
 */
bool parts_find(Entries *parts, const char *folder, const char *suffixes, StringPool *strings,
                Error *error);
