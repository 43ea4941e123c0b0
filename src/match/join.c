#include "match/join.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/path.h"

Reading *join_add(Join *join, const char *how, const Column *column, Error *error)
{
    Reading *readings = array_grow(join->readings, join->count, sizeof *readings, error);
    if (!readings)
        return NULL;
    join->readings = readings;
    Reading *reading = &readings[join->count];
    *reading = (Reading){.found = calloc(join->frames->count + 1, sizeof(double))};
    if (!reading->found) {
        (void)fail_memory(error);
        return NULL;
    }
    join->count++;
    for (size_t i = 0; i < join->frames->count; i++)
        reading->found[i] = NAN;
    if (column && column->place >= 0)
        snprintf(reading->how, sizeof reading->how, "%s (number %d in the names)", how,
                 column->place + 1);
    else
        snprintf(reading->how, sizeof reading->how, "%s", how);
    return reading;
}

void reading_serve(Reading *reading, size_t frame, double found)
{
    reading->found[frame] = found;
    reading->served++;
}

size_t join_most_served(const Join *join)
{
    size_t most = 0;
    for (size_t i = 0; i < join->count; i++)
        most = join->readings[i].served > most ? join->readings[i].served : most;
    return most;
}

static Path describe_partner(const Join *join, const Reading *reading, size_t frame)
{
    Path words;
    if (join->files)
        snprintf(words.text, sizeof words.text, "%s %s",
                 join->files->items[(size_t)reading->found[frame]].path, reading->how);
    else
        snprintf(words.text, sizeof words.text, "pose %.15g %s", reading->found[frame],
                 reading->how);
    return words;
}

/* The first frame to which the two give different partners, or the count of frames. */
static size_t first_dispute(const Join *join, const Reading *a, const Reading *b)
{
    size_t frame = 0;
    while (frame < join->frames->count && !(fabs(a->found[frame] - b->found[frame]) > 0))
        frame++;
    return frame;
}

bool join_choose(const Join *join, const Reading **best, Notes *notes, Error *error)
{
    *best = NULL;
    for (size_t i = 0; i < join->count; i++) {
        const Reading *reading = &join->readings[i];
        size_t to_beat = *best ? (*best)->served : 0;
        if (reading->served > to_beat ||
            (*best && reading->served == to_beat && (*best)->is_guess && !reading->is_guess))
            *best = reading;
    }
    for (size_t i = 0; *best && i < join->count; i++) {
        const Reading *rival = &join->readings[i];
        size_t frame = first_dispute(join, *best, rival);
        if (frame == join->frames->count || 4 * rival->served < 3 * (*best)->served)
            continue;
        error_set(error, ERROR_INPUT, "%s: two readings fit: %s goes with %s, or with %s",
                  join->source, join->frames->items[frame].path,
                  describe_partner(join, *best, frame).text,
                  describe_partner(join, rival, frame).text);
        if (!rival->is_clock && !(*best)->is_clock)
            return error_append(error, "; %s",
                                join->files ? "give a frame's files the same numbers, or use --list"
                                            : "give --poses a folder with a matrix for each frame, "
                                              "named as the frame is");
        notes_add(notes, NOTE_FIRST_WARNING, "%s; the time is trusted", error->message);
        *best = (*best)->is_clock ? *best : rival;
        break;
    }
    if (*best && (*best)->is_guess)
        notes_add(notes, NOTE_FIRST_WARNING,
                  "%s: matched %s, taken for a clock's reading in a unit that no file states",
                  join->source, (*best)->how);
    return true;
}

void join_free(Join *join)
{
    for (size_t i = 0; i < join->count; i++)
        free(join->readings[i].found);
    free(join->readings);
}
