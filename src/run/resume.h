/* What a cloud's stamp holds, and whether a file that is there already counts as done. */
#pragma once

#include "run/plan.h"

/* The hashes of all that decides this frame's points but its images. */
Provenance resume_provenance(const Settings *settings, const FrameInfo *frame);

/* True if --skip-existing spares this frame's file. It notes why not, or what is odd. */
bool resume_frame_is_done(const Settings *settings, const FrameInfo *frame, const CloudStyle *style,
                          Notes *notes);
/* The same for a merge. It goes through the plan, and rewinds it. */
bool resume_merge_is_done(const Settings *settings, Plan *plan, Notes *notes);

/* True if there is a file that a merge with failed frames must not replace. `path` may be NULL. */
bool resume_old_is_better(const char *path);
/* True if there is a cloud, which someone could take for this run's. `path` may be NULL. */
bool resume_has_cloud(const char *path);
