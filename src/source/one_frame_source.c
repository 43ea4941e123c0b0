/* One frame, whose files the command line names. */
#include "discover/raw_snapshot.h"
#include "source/kind.h"

bool named_frame_resolve(Recording *recording, FrameInfo *frame, const SourceChoices *choices,
                         Error *error)
{
    Entry *depth = &recording->depths.items[frame->position];
    const char *color = frame->color.name;
    if (video_is_file(frame->depth.name))
        return fail(error,
                    "%s: this is a video, which is read only as colour; name the depth images, or "
                    "their folder, before it",
                    frame->depth.name);
    if (color && video_is_file(color))
        return fail(error,
                    "%s: this is a whole video; name its frame, as in %s#0, or all the depth "
                    "images before it",
                    color, color);
    return videos_resolve(&recording->videos, &frame->color, error) &&
           raw_snapshot_resolve(frame, choices, &recording->strings, &(Notes){0}, error) &&
           captures_resolve(&recording->captures, frame, &choices->containers,
                            source_needs_times(choices) ? &depth->time : NULL, error);
}

static bool accepts(const SourceChoices *choices)
{
    return choices->depth != NULL;
}

static bool open_frame(Recording *recording, const SourceChoices *choices, Notes *notes,
                       Error *error)
{
    (void)notes;
    FrameInfo *frame = recording_add_files(recording, choices->depth, choices->color, error);
    return frame && named_frame_resolve(recording, frame, choices, error);
}

const SourceKind one_frame_source = {.accepts = accepts, .open = open_frame};
