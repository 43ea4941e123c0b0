/*
 * A cloud's fingerprint is the part of its provenance that tells how it was made: hashes of the
 * images, cameras, poses and options that affect its points.
 */
#pragma once

#include "frame/frame.h"
#include "plan/plan.h"

/* Fills in the fingerprint in frame->provenance. The frame is loaded and has its pose. */
void fingerprint_loaded_frame(const Settings *settings, Frame *frame);
/* These two decode no image. They are false if one cannot be read, which the run will report. */
bool fingerprint_frame(const Settings *settings, const FrameInfo *frame, Units units,
                       Provenance *provenance);
/* It iterates over the plan, which the caller then rewinds. */
bool fingerprint_scene(Plan *plan, Provenance *scene);
/* Does that for one of a scene's frames. */
bool fingerprint_add_frame(const Settings *settings, FrameInfo frame, Provenance *scene);
