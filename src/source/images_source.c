/* Any number of images that the command line names, sorted and paired as a folder's are. */
#include <string.h>

#include "base/hash.h"
#include "discover/color_video.h"
#include "discover/gather.h"
#include "source/kind.h"

static bool accepts(const SourceChoices *choices)
{
    return choices->images != NULL;
}

static bool lie_in_one_folder(char *const *paths)
{
    const char *first = *paths;
    while (*paths && path_shares_folder(*paths, first))
        paths++;
    return !*paths;
}

/* Across folders, a folder's name counts as part of its images' names, as in depth/007.png. */
static bool make_entries(Entries *entries, char *const *paths, StringPool *strings, Error *error)
{
    bool folders_count = !lie_in_one_folder(paths);
    /* Two images come here only if both hold depth, whatever they are called. */
    bool are_all_depth = !paths[2];
    for (; *paths; paths++) {
        Entry *entry = entries_add_path(entries, "", *paths, strings, error);
        if (!entry)
            return false;
        if (folders_count) {
            entry->roles |= name_image_roles(*paths);
            entry->series = hash_text(entry->series, path_folder(*paths).text);
        }
        entry->roles = are_all_depth ? NAMED_DEPTH : entry->roles;
    }
    entries_sort(entries);
    size_t kept = 0; /* two patterns may match one file */
    for (size_t i = 0; i < entries->count; i++)
        if (kept == 0 || strcmp(entries->items[i].path, entries->items[kept - 1].path) != 0)
            entries->items[kept++] = entries->items[i];
    entries->count = kept;
    return true;
}

/* A pattern such as * also matches poses and calibrations, which do no harm. */
static bool check_other_files(const Entries *entries, Notes *notes, Error *error)
{
    size_t count = 0;
    const char *first = NULL;
    FOR_EACH_ENTRY (entry, entries) {
        if (entry_is_image(entry) || name_has_role(entry->path, AS_SUFFIX, NAMED_ANY_NUMBERS))
            continue;
        if (!path_is_file(entry->path) || image_probe(entry->path) != LOOKS_UNKNOWN)
            return fail(error,
                        "%s: among many, an image must be a file with its format's suffix; rename "
                        "it, or name the frames with --list",
                        entry->path);
        first = count++ ? first : entry->path;
    }
    if (count)
        notes_add(notes, NOTE_INFO, "files that are no images are left out: %zu, such as %s", count,
                  first);
    return true;
}

/* If the user named no colour images, any infrared ones serve as the colour. */
static bool gather_named(Gathering *gathering, Entries *entries, Error *error)
{
    if (!gather_flat(gathering, entries, error))
        return false;
    bool has_infrared = false;
    for (size_t i = 0; gathering->colors.count == 0 && i < entries->count; i++) {
        unsigned *roles = &entries->items[i].roles;
        has_infrared |= (*roles & NAMED_INFRARED) != 0;
        *roles = *roles & NAMED_INFRARED ? NAMED_COLOR : *roles;
    }
    if (!has_infrared)
        return true;
    gathering->ignored = gathering->recording->depths.count = 0;
    return gather_flat(gathering, entries, error);
}

static bool check_has_depth(const Gathering *gathering, Error *error)
{
    const Entries *depths = &gathering->recording->depths;
    if (depths->count && (gathering->choices->depth_may_be_picture ||
                          file_probe(depths->items->path) != LOOKS_LIKE_PICTURE))
        return true;
    return fail(error,
                "%s and the others: no depth image is among them; name the 16-bit images too, or "
                "their folder",
                *gathering->choices->images);
}

static bool open_images(Recording *recording, const SourceChoices *choices, Notes *notes,
                        Error *error)
{
    Gathering gathering = {.recording = recording, .choices = choices};
    Entries entries = {0};
    bool ok = make_entries(&entries, choices->images, &recording->strings, error) &&
              check_other_files(&entries, notes, error) &&
              gather_named(&gathering, &entries, error) && check_has_depth(&gathering, error) &&
              gather_pair(&gathering, notes, error) &&
              color_video_pair(recording, choices, notes, error);
    if (ok)
        gather_note_ignored(&gathering, NOTE_WARNING, notes);
    entries_free(&entries);
    entries_free(&gathering.colors);
    return ok;
}

const SourceKind images_source = {.accepts = accepts, .open = open_images};
