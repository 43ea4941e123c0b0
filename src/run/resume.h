/* Computes a cloud's provenance, and decides whether an existing output counts as done. */
#pragma once

#include "run/plan.h"

/* Hashes everything that affects this frame's points, except its depth and colour images. */
Provenance resume_provenance(const Settings *settings, const FrameInfo *frame);

/* True if --skip-existing keeps this frame's file. Warns if it is damaged or made differently. */
bool resume_frame_is_done(const Settings *settings, const FrameInfo *frame, const CloudStyle *style,
                          Notes *notes);
/* The same for a merge. It iterates over the plan, then rewinds it. */
bool resume_merge_is_done(const Settings *settings, Plan *plan, Notes *notes);

/* True if there is a file that a merge with failed frames must not replace. `path` may be NULL. */
bool resume_must_keep_old_file(const char *path);
/* True if a cloud exists there, which could be mistaken for this run's. `path` may be NULL. */
bool resume_has_cloud(const char *path);
