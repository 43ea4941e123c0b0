/* Messages for the user that are not errors. A zeroed Notes is empty and owns no memory. */
#pragma once

#include "base/error.h"

typedef enum {
    NOTE_DETAIL, /* shown only with --verbose or --dry-run */
    NOTE_INFO,
    NOTE_WARNING,
    NOTE_WARNING_ONCE /* shown once per run for each format string */
} NoteLevel;

enum { NOTES_MAX = 16 };

typedef struct {
    int count;
    struct {
        NoteLevel level;
        const char *format;
        char text[1024];
    } items[NOTES_MAX];
} Notes;

void notes_add(Notes *notes, NoteLevel level, const char *format, ...) PRINTF_LIKE(3, 4);
void notes_add_all(Notes *notes, const Notes *more);
/* Adds a NOTE_WARNING_ONCE, "FILE: warning". `warning` must be static: it identifies repeats. */
void notes_warn_once(Notes *notes, const char *warning, const char *file);
