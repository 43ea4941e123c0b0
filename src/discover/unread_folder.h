/* Names the cause when a folder's frames are in a file that is not read. */
#pragma once

#include "base/error.h"

/*
 * For a folder in which no depth was found: fails if a file that is not read, such as HDF5 or a
 * stack of frames, seems to hold it. A folder of other folders passes.
 */
bool unread_folder_check(const char *folder, Error *error);
