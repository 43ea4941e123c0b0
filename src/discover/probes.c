#include "discover/probes.h"

#include "discover/raw_snapshot.h"

Looks file_probe(const char *path)
{
    return raw_snapshot_is_at(path) ? LOOKS_LIKE_DEPTH : image_probe(path);
}

bool entry_may_be_depth(const Entry *entry)
{
    if (entry->roles & NAMED_DEPTH)
        return !name_has_role(entry->path, AS_SUFFIX, NAMED_COLOR);
    if (entry->roles & NAMED_COLOR)
        return false;
    if (!name_has_role(entry->path, AS_SUFFIX, NAMED_COLOR | NAMED_LIKELY_COLOR))
        return true;
    return name_has_role(entry->path, AS_SUFFIX, NAMED_LIKELY_COLOR) &&
           name_has_role(path_folder(entry->path).text, AS_WHOLE_NAME, NAMED_DEPTH);
}

bool entry_is_table(const Entry *entry)
{
    enum { SIDE_MIN = 16 };
    int width, height;
    return words_match_suffix(entry->path, "npy") && entry->number_count == 0 &&
           !(entry->roles & NAMED_DEPTH) &&
           (!image_probe_size(entry->path, &width, &height) || width < SIDE_MIN ||
            height < SIDE_MIN);
}

int probes_find(const Probes *probes, const Entry *entry)
{
    int at = 0;
    while (at < probes->count && probes->series[at].first->series != entry->series)
        at++;
    return at;
}

bool probes_add(Probes *probes, const Entry *entry)
{
    if (probes->count == SERIES_MAX || probes_find(probes, entry) < probes->count ||
        !entry_may_be_depth(entry))
        return false;
    probes->series[probes->count++].first = entry;
    return true;
}

static Looks looks_of_series(const Entries *images, const Entry *first)
{
    Looks looks = LOOKS_UNKNOWN;
    int tries = 0;
    FOR_EACH_ENTRY (entry, images)
        if (looks == LOOKS_UNKNOWN && entry->series == first->series && tries++ < TRIES_MAX)
            looks = file_probe(entry->path);
    return looks;
}

void probes_look(Probes *probes, const Entries *images, const SourceChoices *choices)
{
    FOR_EACH_ENTRY (entry, images)
        probes_add(probes, entry);
    for (int i = 0; probes->count > 1 && !choices->depth_may_be_picture && i < probes->count; i++) {
        probes->series[i].looks = looks_of_series(images, probes->series[i].first);
        probes->has_depth |= probes->series[i].looks == LOOKS_LIKE_DEPTH;
    }
}

bool probes_show_picture(const Probes *probes, const Entry *entry)
{
    int at = probes_find(probes, entry);
    return probes->has_depth && at < probes->count &&
           probes->series[at].looks == LOOKS_LIKE_PICTURE;
}
