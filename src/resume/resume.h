/* --skip-existing: decides whether an existing output is up to date. */
#pragma once

#include "frame/frame.h"
#include "plan/plan.h"

/*
 * Sets `*is_done` if --skip-existing keeps the frame's file, as it is whole and was made from the
 * same images in the same way. Fails if another program wrote it, since that cannot be told then.
 */
bool resume_frame_is_done(const Settings *settings, Frame *frame, bool *is_done, Error *error);
/* The same for a scene. It iterates over the plan, then rewinds it. */
bool resume_scene_is_done(Plan *plan, bool *is_done, Notes *notes, Error *error);

/* True if a cloud exists there, which could be mistaken for this run's. `path` may be NULL. */
bool resume_has_cloud(const char *path);
/* For a rig's instant. The settings are those of its scene. */
bool resume_instant_is_done(const Settings *settings, const FrameInfo *first, bool *is_done,
                            Notes *notes, Error *error);
