#include "cloud/provenance.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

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
    if (provenance->frames)
        end += sprintf(end, " frames=%zu", provenance->frames);
    end = stpcpy(end, provenance_gaps(provenance).text);
    if (provenance->units > UNITS_M)
        sprintf(end, " units=%s", provenance->units == UNITS_MM ? "mm" : "cm");
    while (strlen(words.text) > PROVENANCE_WORDS_MAX)
        *strrchr(words.text, ' ') = '\0';
    stpcpy(strchr(words.text, '\0'), provenance_origin(provenance).text);
    return words;
}

ProvenanceText provenance_view(const Provenance *provenance)
{
    const Transform plain = transform_scaling(1, -1, -1);
    ProvenanceText words = {""};
    bool is_plain = true;
    for (int i = 0, length = 0; provenance->is_known && i < 12; i++) {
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

Provenance provenance_parse(const char *line)
{
    char words[2 * sizeof(ProvenanceText)];
    snprintf(words, sizeof words, "%.*s", (int)strcspn(line, "\n"), line);
    char *view = strstr(words, " view=");
    Provenance provenance = {.is_known = strstr(words, PROVENANCE_START) != NULL,
                             .options = (uint32_t)number_after(words, PROVENANCE_START, 16),
                             .cameras = (uint32_t)number_after(words, " cameras=", 16),
                             .depth = (uint32_t)number_after(words, " depth=", 16),
                             .frames = number_after(words, " frames=", 10),
                             .shard_count = (long)number_after(words, "/", 10),
                             .shard = (long)number_after(words, " shard=", 10),
                             .is_partial = strstr(words, " partial") != NULL,
                             .upright_from_output = transform_scaling(1, -1, -1)};
    double values[12] = {0};
    char *at = view ? strchr(view, '=') : NULL;
    for (int i = 0; at && *at && i < 12; i++)
        values[i] = strtod(at + 1, &at);
    Transform stated = transform_from_rows(values);
    if (transform_is_rigid(&stated))
        provenance.upright_from_output = stated;
    return provenance;
}
