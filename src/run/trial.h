/* Before a recording is converted, a few of its frames show whether the defaults suit it. */
#pragma once

#include "run/settings.h"
#include "source/source.h"

/*
 * Where the camera or the unit must be assumed, it fails if the frames contradict that, and else
 * gives all frames one reading of the unit. The frames that it tries do not depend on --frames.
 */
bool trial_settle_defaults(Source *source, const Settings *settings, Error *error);
