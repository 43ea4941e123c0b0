/* Prints a run's progress, and each frame's warnings, errors and JSON line. */
#pragma once

#include "cli/command.h"
#include "cli/describe.h"
#include "cli/lost_frames.h"
#include "cli/progress.h"
#include "plan/plan.h"

/* Set `command`, which is borrowed, and zero the rest. */
typedef struct {
    const Command *command;
    const Plan *plan;
    PassKind pass;
    bool has_answered;     /* the pass that tracks has printed the JSON lines */
    const char *recording; /* the path of the tree's recording that is under way, or NULL */
    size_t recordings;
    Progress progress;
    StringPool logged; /* topics already logged, so that none is repeated for every frame */
    /* Saved for the summary. */
    Phrase only_frame, only_output, first_camera, first_unposed;
    /* While all frames so far have failed for one cause, only the first is logged. */
    uint64_t common_cause;
    size_t alike_failures;
    bool has_other_outcome;
    bool has_other_cameras;
    bool gave_arrays[2]; /* without colour, and with */
    LostFrames lost;
    double start;
} Reporter;

/* For notes that belong to no run. */
void report_notes(const Command *command, const Notes *notes);

/* True if a tree's next recording begins, which gets its own warnings. `path` may be NULL. */
bool reporter_enter_recording(Reporter *reporter, const char *path);
void reporter_notes(Reporter *reporter, const Notes *notes);
Listener reporter_begin(Reporter *reporter, const Plan *plan);
void reporter_free(Reporter *reporter);
