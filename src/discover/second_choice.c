#include "discover/second_choice.h"

#include "image/roles.h"

bool entry_is_second_choice(const Entry *entry)
{
    return !entry->is_folder && name_has_role(entry->path, AS_SUFFIX, NAMED_SECOND_CHOICE);
}

static bool holds_depth(const Entries *images, const SourceChoices *choices)
{
    Probes probes = {0};
    FOR_EACH_ENTRY (entry, images)
        if (probes_add(&probes, entry) && !entry_is_table(entry) &&
            ((choices->depth_may_be_picture && name_image_roles(entry->path) == NAMED_DEPTH) ||
             file_probe(entry->path) == LOOKS_LIKE_DEPTH))
            return true;
    return false;
}

/* Tables of poses, times and sensor readings are narrower than depth, or far rougher. */
static bool table_is_frame(const Entry *entry, bool as_color)
{
    enum { SIDE_MIN = 8, WIDE_MIN = 32 };
    Image image = {0};
    bool is_frame = image_probe_pixels(entry->path, &image) &&
                    MIN(image.width, image.height) >= SIDE_MIN &&
                    (as_color || image_looks_like_depth(&image));
    bool is_named = name_image_roles(entry->path) & NAMED_DEPTH;
    if (is_frame && !as_color && image.width < WIDE_MIN)
        is_frame = entry->roles & NAMED_DEPTH || (is_named && entry->number_count > 0);
    else if (is_frame && !as_color)
        is_frame = is_named || image_smoothness(&image, 1) > 0.5;
    image_free(&image);
    return is_frame;
}

static bool series_holds_frames(const Entries *entries, const Entry *first, bool as_color)
{
    int tries = 0;
    FOR_EACH_ENTRY (entry, entries)
        if (entry->series == first->series && tries++ < TRIES_MAX &&
            table_is_frame(entry, as_color))
            return true;
    return false;
}

bool second_choice_is_frame(SecondChoices *second, const Entry *entry)
{
    if (entry->roles & (NAMED_OTHER_IMAGE | NAMED_POSE | NAMED_EXTRINSICS))
        return false;
    if (name_has_role(entry->path, AS_SUFFIX, NAMED_COLOR))
        return second->is_color_folder || entry->roles & NAMED_COLOR ||
               !(entry->roles & NAMED_DEPTH);
    bool as_color = second->is_color_folder || !entry_may_be_depth(entry);
    if (as_color && !words_match_suffix(entry->path, "npz"))
        return false;
    if (!as_color && !second->is_probed) {
        second->is_probed = true;
        second->has_usual_depth =
            !second->choices->images && holds_depth(second->usual, second->choices);
    }
    if (!as_color && second->has_usual_depth)
        return false;
    if (name_has_role(entry->path, AS_SUFFIX, NAMED_IMAGE))
        return true;
    Probes *tables = &second->tables;
    int at = probes_find(tables, entry);
    if (at == tables->count && at < SERIES_MAX) {
        bool holds_frames = series_holds_frames(second->entries, entry, as_color);
        tables->series[tables->count].first = entry;
        tables->series[tables->count++].looks = holds_frames ? LOOKS_LIKE_DEPTH : LOOKS_UNKNOWN;
    }
    return at < SERIES_MAX && tables->series[at].looks != LOOKS_UNKNOWN;
}
