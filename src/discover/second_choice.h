/* PFM, CSV, NPZ and WebP files are frames, unless they are copies of others or hold no image. */
#pragma once

#include "discover/probes.h"

/* Decides on one folder's files. Set the first four members, which it borrows; zero the rest. */
typedef struct {
    const SourceChoices *choices;
    const Entries *entries, *usual; /* all files, and the images among them in other formats */
    bool is_color_folder;
    bool is_probed, has_usual_depth;
    Probes tables; /* LOOKS_UNKNOWN for the series that hold no frames */
} SecondChoices;

bool entry_is_second_choice(const Entry *entry);
/* For an entry in one of these formats. It opens a few files of each series of tables. */
bool second_choice_is_frame(SecondChoices *second, const Entry *entry);
