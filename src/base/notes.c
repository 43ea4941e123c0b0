#include "base/notes.h"

#include <stdarg.h>
#include <stdio.h>

void notes_add(Notes *notes, NoteLevel level, const char *format, ...)
{
    if (notes->count == NOTES_MAX)
        return;
    va_list arguments;
    va_start(arguments, format);
    notes->items[notes->count].level = level;
    notes->items[notes->count].format = format;
    vsnprintf(notes->items[notes->count].text, sizeof notes->items[0].text, format, arguments);
    notes->count++;
    va_end(arguments);
}

void notes_add_all(Notes *notes, const Notes *more)
{
    for (int i = 0; i < more->count && notes->count < NOTES_MAX; i++)
        notes->items[notes->count++] = more->items[i];
}

void notes_warn_once(Notes *notes, const char *warning, const char *file)
{
    if (notes->count == NOTES_MAX)
        return;
    notes_add(notes, NOTE_WARNING_ONCE, "%s: %s", file, warning);
    notes->items[notes->count - 1].format = warning;
}
