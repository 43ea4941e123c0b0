/* Tells the user how a run goes, and judges how it went. */
#pragma once

#include "cli/command.h"
#include "cli/describe.h"
#include "cli/progress.h"

/* Zero all but the command. */
typedef struct {
    const Command *command;
    Progress progress;
    StringPool said;   /* so that what holds for every frame is said once */
    Phrase only_frame; /* its summary, which waits for the device's name */
    Phrase first_unposed;
    double start;
} Reporter;

void reporter_notes(Reporter *reporter, const Notes *notes);
/* `total` is 0 if unknown. */
Listener reporter_begin(Reporter *reporter, size_t total);
/* Prints the summary. `finished` is false if the run had to stop. True if all went well. */
bool reporter_end(Reporter *reporter, const Summary *summary, bool finished);
void reporter_free(Reporter *reporter);
