/* Before a recording is converted, a few of its frames show whether the defaults suit it. */
#pragma once

#include "plan/settings.h"
#include "source/source.h"

/*
 * Where the camera or the unit must be assumed, it fails if the frames contradict that, and else
 * gives all frames one reading of the unit. It also fails if they look like another simulator's
 * encoding. The frames that it tries do not depend on --frames.
 */
bool trial_settle_defaults(Source *source, const Settings *settings, Error *error);

/* What the last folder that was asked has shown. Empty when zeroed. */
typedef struct {
    Path folder;
    uint64_t pattern; /* of the frames' names */
    UnitReading unit;
} HomeVerdict;

/* Gives a frame that came alone or in a list the unit that its folder settles. False if none. */
bool trial_ask_home(HomeVerdict *last, FrameInfo *frame, const Settings *settings);
