/* Finds a recording's colour video, and each depth image's frame in it. */
#pragma once

#include "recording/choices.h"

/*
 * Gives the frames their colour from the video that the choices name. If they name none and no
 * frame has colour, a video in the recording's folder serves, if its name says colour.
 */
bool color_video_pair(Recording *recording, const SourceChoices *choices, Notes *notes,
                      Error *error);
