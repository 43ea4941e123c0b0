/* All that a command line asks of a run, by the step that uses it. */
#pragma once

#include "frame/load.h"
#include "frame/place.h"
#include "recording/choices.h"
#include "sink/kind.h"

enum { JOBS_MAX = 256 };

/* It borrows its strings. */
typedef struct {
    SourceChoices source;
    LoadChoices load;
    Processing processing;
    bool tracks;
    PlaceChoices place;
    OutputChoices output;
    const char *dump_folder;     /* may be NULL */
    const char *other_inputs[6]; /* the files that options name, or NULL */
    bool is_dry_run, prints_json, skip_existing, profile;
    int jobs;
    bool jobs_given; /* else they are the usable cores, and spare workers may join them */
} Settings;
