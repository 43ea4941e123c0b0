/* Warns where a frame's depth looks as if it were read at the wrong scale or in the wrong way. */
#pragma once

#include "frame/processing.h"
#include "run/report.h"

/* It goes by an even sample of the pixels that gave points. `mask` may be NULL. */
void scale_check(const Image *depth, const Image *mask, const Processing *processing,
                 FrameReport *report);
