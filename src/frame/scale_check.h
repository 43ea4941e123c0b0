/* Warns where a frame's depth looks as if it were read at the wrong scale or in the wrong way. */
#pragma once

#include "frame/frame.h"

/* Judges an even sample of the pixels that gave points. frame->counts must be filled in. */
void scale_check(Frame *frame, const Processing *processing);
