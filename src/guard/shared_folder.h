/* Keeps one recording's clouds from being mixed with another's under the same names. */
#pragma once

#include "recording/choices.h"

/*
 * Fails if the chosen frames would replace some of another recording's clouds in `folder`, and
 * leave others among them. The frames' outputs must be named.
 */
bool shared_folder_check(const char *folder, const FrameInfo *frames, size_t count,
                         const FrameSelection *chosen, Error *error);
