/* Tells the user how a run goes, and judges how it went. */
#pragma once

#include "cli/command.h"
#include "cli/describe.h"
#include "cli/progress.h"

/* Zero all but the command. */
typedef struct {
    const Command *command;
    Progress progress;
    StringPool logged; /* so that what holds for every frame is said once */
    /* These wait for the summary. */
    Phrase only_frame, first_camera, first_unposed, first_stale;
    size_t stale_files;
    double start;
} Reporter;

void reporter_notes(Reporter *reporter, const Notes *notes);
/* For the one cloud that --skip-existing found done. */
void reporter_already_there(const Reporter *reporter);
/* `total` is 0 if unknown. */
Listener reporter_begin(Reporter *reporter, size_t total);
/* Prints the summary. `finished` is false if the run had to stop. True if all went well. */
bool reporter_end(Reporter *reporter, const Summary *summary, bool finished);
void reporter_free(Reporter *reporter);
