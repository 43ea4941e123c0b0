/* Tells apart cameras that share one folder, as front_depth/, or in a rig depth/front/, shows. */
#pragma once

#include "base/path.h"
#include "match/entries.h"

/*
 * Sets `*names` to a list such as "front|wrist", or to NULL unless there are several cameras. Each
 * needs a folder of colour too, unless `is_rig` and the folder has no colour at all.
 */
bool camera_names_find(const Entries *entries, bool is_rig, StringPool *strings, const char **names,
                       Error *error);
/* Removes the entries that are named after another of the cameras. */
void camera_names_keep_own(Entries *entries, const char *names, const char *own);
/* The folder's subfolder of the camera's name, if there is one, or else the folder. */
Path camera_names_enter(const char *folder, const char *own);
