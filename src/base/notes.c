#include "base/notes.h"

#include <stdarg.h>
#include <stdio.h>

/* When the notes are full, a doubt takes the last place. */
static bool make_room(Notes *notes, NoteLevel level)
{
    notes->count -= notes->count == NOTES_MAX && level == NOTE_DOUBT;
    return notes->count < NOTES_MAX;
}

PRINTF_LIKE(4, 0)
static void add(Notes *notes, NoteLevel level, unsigned settled_by, const char *format,
                va_list arguments)
{
    for (int i = 0; level == NOTE_WARNING_ONCE && i < notes->count; i++)
        if (notes->items[i].format == format)
            return;
    if (!make_room(notes, level))
        return;
    notes->items[notes->count].level = level;
    notes->items[notes->count].settled_by = settled_by;
    notes->items[notes->count].format = format;
    vsnprintf(notes->items[notes->count++].text, sizeof notes->items[0].text, format, arguments);
}

void notes_add(Notes *notes, NoteLevel level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(notes, level, 0, format, arguments);
    va_end(arguments);
}

void notes_doubt(Notes *notes, unsigned settled_by, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(notes, NOTE_DOUBT, settled_by, format, arguments);
    va_end(arguments);
}

bool notes_settle(Notes *notes, unsigned stated, Error *error)
{
    bool ok = true;
    int kept = 0;
    for (int i = 0; i < notes->count; i++) {
        if (notes->items[i].level == NOTE_DOUBT) {
            if (notes->items[i].settled_by & stated)
                continue;
            if (!(stated & STATED_AS_GIVEN)) {
                ok = ok && fail(error, "%s, or add --as-given", notes->items[i].text);
                continue;
            }
            notes->items[i].level = NOTE_WARNING_ONCE;
        }
        if (kept++ != i)
            notes->items[kept - 1] = notes->items[i];
    }
    notes->count = kept;
    return ok;
}

void notes_add_all(Notes *notes, const Notes *more)
{
    for (int i = 0; i < more->count; i++)
        if (make_room(notes, more->items[i].level))
            notes->items[notes->count++] = more->items[i];
}

void notes_warn_once(Notes *notes, const char *warning, const char *file)
{
    if (notes->count == NOTES_MAX)
        return;
    notes_add(notes, NOTE_WARNING_ONCE, "%s: %s", file, warning);
    notes->items[notes->count - 1].format = warning;
}
