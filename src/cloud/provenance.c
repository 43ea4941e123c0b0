#include "cloud/provenance.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/vector.h"

/* The view is rounded to six decimals: chosen to keep the header short and hide rounding error. */
#define VIEW_ROUNDING 1e6

Transform provenance_upright(const Transform *output_from_camera, bool y_is_up)
{
    Transform camera_from_output = transform_inverse(output_from_camera);
    Transform upright_from_camera =
        y_is_up ? transform_scaling(-1, 1, -1) : transform_scaling(1, -1, -1);
    return transform_compose(&upright_from_camera, &camera_from_output);
}

void provenance_add_frame(Provenance *merge, const Provenance *frame)
{
    merge->is_known = true;
    merge->options = frame->options;
    merge->units = frame->units;
    merge->cameras = (uint32_t)hash_bytes(merge->cameras, &frame->cameras, sizeof frame->cameras);
    merge->frames++;
}

Provenance provenance_derive(const Provenance *saved, Units units)
{
    Provenance made = *saved;
    made.is_known = made.is_derived = true;
    made.options = made.cameras = made.depth = 0;
    made.units = units;
    return made;
}

void provenance_choose_origin(const double start[3], double origin[3])
{
    bool is_far = vector_length(start) > FAR_FROM_ORIGIN;
    for (int axis = 0; axis < 3; axis++)
        origin[axis] = is_far ? round(start[axis] / 1000) * 1000 + 0.0 : 0; /* -0 becomes 0 */
}

void provenance_note_origin(const Provenance *provenance, Notes *notes)
{
    const double *origin = provenance->origin;
    if (vector_length(origin) > 0)
        notes_add(notes, NOTE_WARNING,
                  "floats would round these coordinates by millimetres or more, so "
                  "%.12g,%.12g,%.12g m is subtracted from all points, and is recorded as their "
                  "origin",
                  origin[0], origin[1], origin[2]);
}

ProvenanceText provenance_gaps(const Provenance *provenance)
{
    ProvenanceText words;
    int length = sprintf(words.text, "%s", provenance->is_partial ? " partial" : "");
    if (provenance->shard_count > 1)
        sprintf(words.text + length, " shard=%ld/%ld", provenance->shard, provenance->shard_count);
    return words;
}

ProvenanceText provenance_origin(const Provenance *provenance)
{
    ProvenanceText words = {""};
    const double *origin = provenance->origin;
    if (origin[0] != 0 || origin[1] != 0 || origin[2] != 0)
        sprintf(words.text, " origin=%.12g,%.12g,%.12g", origin[0], origin[1], origin[2]);
    return words;
}

ProvenanceText provenance_words(const Provenance *provenance)
{
    ProvenanceText words = {""};
    if (!provenance->is_known)
        return words;
    char *end = words.text + sprintf(words.text, PROVENANCE_START "%08x cameras=%08x",
                                     provenance->options, provenance->cameras);
    if (provenance->depth)
        end += sprintf(end, " depth=%08x", provenance->depth);
    ProvenanceText needed = provenance_gaps(provenance);
    sprintf(strchr(needed.text, '\0'), "%s%s",
            provenance->units == UNITS_MM   ? " units=mm"
            : provenance->units == UNITS_CM ? " units=cm"
                                            : "",
            provenance->is_derived ? " derived" : "");
    /* No reader needs the count of frames, so it gives way to the words that one does. */
    int length = provenance->frames ? sprintf(end, " frames=%zu", provenance->frames) : 0;
    stpcpy(strlen(words.text) + strlen(needed.text) <= PROVENANCE_WORDS_MAX ? end + length : end,
           needed.text);
    while (strlen(words.text) > PROVENANCE_WORDS_MAX)
        *strrchr(words.text, ' ') = '\0';
    stpcpy(strchr(words.text, '\0'), provenance_origin(provenance).text);
    return words;
}

ProvenanceText provenance_view(const Provenance *provenance)
{
    const Transform plain = transform_scaling(1, -1, -1);
    ProvenanceText words = {""};
    bool is_plain = !provenance->is_derived; /* such a file states every view that it knows */
    for (int i = 0, length = 0; provenance->is_known && !provenance->lacks_view && i < 12; i++) {
        /* Adding 0.0 turns -0 into 0. */
        double value = provenance->upright_from_output.m[i / 4][i % 4];
        value *= i % 4 == 3 ? units_per_metre(provenance->units) : 1;
        value = round(value * VIEW_ROUNDING) / VIEW_ROUNDING + 0.0;
        length += sprintf(words.text + length, "%s%.12g", i ? "," : " view=", value);
        is_plain &= value == plain.m[i / 4][i % 4];
    }
    return is_plain ? (ProvenanceText){""} : words;
}

static size_t number_after(const char *words, const char *key, int base)
{
    const char *at = strstr(words, key);
    return at ? strtoul(at + strlen(key), NULL, base) : 0;
}

/* Leaves `values` zero unless the key has that many numbers, which a float could hold. */
static void numbers_after(const char *words, const char *key, double *values, size_t count)
{
    char *at = strstr(words, key);
    at = at ? strchr(at, '=') : NULL;
    size_t found = 0;
    while (at && *at && found < count && fabs(values[found] = strtod(at + 1, &at)) < FLT_MAX)
        found++;
    if (found < count)
        memset(values, 0, count * sizeof *values);
}

Provenance provenance_parse(const char *line)
{
    char words[2 * sizeof(ProvenanceText)];
    snprintf(words, sizeof words, "%.*s", (int)strcspn(line, "\n"), line);
    Provenance provenance = {.is_known = strstr(words, PROVENANCE_START) != NULL,
                             .options = (uint32_t)number_after(words, PROVENANCE_START, 16),
                             .cameras = (uint32_t)number_after(words, " cameras=", 16),
                             .depth = (uint32_t)number_after(words, " depth=", 16),
                             .frames = number_after(words, " frames=", 10),
                             .shard_count = (long)number_after(words, "/", 10),
                             .shard = (long)number_after(words, " shard=", 10),
                             .is_partial = strstr(words, " partial") != NULL,
                             .is_derived = strstr(words, " derived") != NULL,
                             .units = strstr(words, " units=mm")   ? UNITS_MM
                                      : strstr(words, " units=cm") ? UNITS_CM
                                                                   : UNITS_UNSTATED,
                             .upright_from_output = transform_scaling(1, -1, -1)};
    double values[12] = {0};
    numbers_after(words, " origin=", provenance.origin, 3);
    numbers_after(words, " view=", values, 12);
    Transform stated = transform_from_rows(values);
    for (int row = 0; row < 3; row++)
        stated.m[row][3] /= units_per_metre(provenance.units);
    provenance.lacks_view = provenance.is_derived && !transform_is_rigid(&stated);
    if (transform_is_rigid(&stated))
        provenance.upright_from_output = stated;
    return provenance;
}
