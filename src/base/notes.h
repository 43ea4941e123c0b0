/* Remarks for the user that stop nothing. A zeroed Notes is empty and owns no memory. */
#pragma once

#include "base/error.h"

typedef enum { NOTE_INFO, NOTE_WARNING } NoteLevel;

enum { NOTES_MAX = 12 };

typedef struct {
    int count;
    struct {
        NoteLevel level;
        char text[1024];
    } items[NOTES_MAX];
} Notes;

void notes_add(Notes *notes, NoteLevel level, const char *format, ...) PRINTF_LIKE(3, 4);
