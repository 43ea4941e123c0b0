/* Remarks for the user that stop nothing. A zeroed Notes is empty and owns no memory. */
#pragma once

#include "base/error.h"

typedef enum {
    NOTE_DETAIL, /* only for those who ask */
    NOTE_INFO,
    NOTE_WARNING,
    NOTE_FIRST_WARNING /* of those with one format, a run shows only the first */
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
/* A NOTE_FIRST_WARNING that reads "FILE: doubt". `doubt` is static, and stands for the format. */
void notes_add_warning(Notes *notes, const char *warning, const char *file);
