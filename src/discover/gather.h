/* Sorts a folder's images into depth, colour and the rest, by what they hold and are called. */
#pragma once

#include "discover/probes.h"
#include "recording/choices.h"

/* Set the first two members, and zero the rest. Depth images go to recording->depths. */
typedef struct {
    Recording *recording;
    const SourceChoices *choices;
    Entries colors;      /* owned */
    bool color_is_guess; /* only their content, not their names, tells them from the depth */
    /* How many images belong to no frame, and one to name in the message. */
    size_t ignored;
    const char *first_ignored;
    bool may_have_lost_frames;
} Gathering;

/* True also for the formats that cannot be read. */
bool entry_is_image(const Entry *entry);

/* For a folder in which depth and colour lie side by side. */
bool gather_flat(Gathering *gathering, const Entries *entries, Error *error);
/* For a folder that holds only depth, or only colour. */
bool gather_depth_folder(Gathering *gathering, const char *folder, Error *error);
bool gather_color_folder(Gathering *gathering, const char *folder, Error *error);

/* Counts the entry as ignored, if it is an image. */
void gather_ignore(Gathering *gathering, const Entry *entry, bool may_be_frame);
/* Adds a note if any image was ignored. */
void gather_note_ignored(const Gathering *gathering, NoteLevel level, Notes *notes);
/* Ignores all that was gathered so far. */
void gather_discard(Gathering *gathering);
/* Pairs what was gathered into the recording's frames. */
bool gather_pair(Gathering *gathering, Notes *notes, Error *error);
