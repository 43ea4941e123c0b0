/* All that a command line asks of a run, by the step that uses it. */
#pragma once

#include "base/file.h"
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
    bool tracks; /* from the given poses, if the source wants those; a rig has `finds_cameras` */
    bool tracks_unasked; /* to refine a phone's poses, which are good enough to fall back on */
    PlaceChoices place;
    OutputChoices output;
    const char *dump_folder;     /* may be NULL */
    const char *other_inputs[6]; /* the files that options name, or NULL */
    bool is_dry_run, prints_json, skip_existing, profile;
    int jobs;
    bool jobs_given; /* else they are the usable cores, and spare workers may join them */
} Settings;

/* What messages call the input as a whole. */
static inline const char *settings_input(const Settings *settings)
{
    const SourceChoices *source = &settings->source;
    if (source->roots || source->images)
        return source->roots ? *source->roots : *source->images;
    return source->recording ? source->recording
                             : file_label(source->list ? source->list : source->depth);
}

/* True if the frames are matched with each other, to find or refine their poses. */
static inline bool settings_match_frames(const Settings *settings)
{
    return settings->tracks || settings->source.finds_cameras;
}

/* True if that may also find a focal length. Lengths along rays give no z without one. */
static inline bool settings_seek_focal(const Settings *settings)
{
    return settings_match_frames(settings) && !flags_give_focal(&settings->load.cameras.depth) &&
           !settings->processing.radial_depth && !(settings->source.stated & STATED_AS_GIVEN);
}
