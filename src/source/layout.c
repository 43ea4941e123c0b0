#include "source/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "image/decode.h"
#include "source/pairing.h"
#include "source/tum.h"

#define DEPTH_FOLDERS "depth|depths|depth_images"
#define COLOR_FOLDERS "rgb|color|colour|image|images|rgb_images|color_images"

typedef struct {
    Recording *recording;
    Entries colors;
    /* How many images belong to no frame, and one to name in the message. */
    size_t ignored;
    const char *first_ignored;
    bool may_have_lost_frames;
} Search;

#define UNSUPPORTED_SUFFIXES "bmp|exr|gif|heic|pfm|webp"

static bool is_image(const Entry *entry)
{
    return !entry->is_folder &&
           words_match_suffix(entry->path, IMAGE_SUFFIXES "|" UNSUPPORTED_SUFFIXES);
}

/*
 * A PNG that we wrote, such as a preview, is not a frame. To avoid opening thousands of files, that
 * check is skipped for names like depth_007.png or depth/007.png.
 */
static bool is_frame_image(const Entry *entry, bool in_own_folder)
{
    bool is_named =
        entry->number_count > 0 && (in_own_folder || entry->words & (WORD_DEPTH | WORD_COLOR));
    return !entry->is_folder && words_match_suffix(entry->path, IMAGE_SUFFIXES) &&
           !(entry->words & WORD_OTHER_IMAGE) &&
           (is_named || !words_match_suffix(entry->path, "png") || !image_has_our_tag(entry->path));
}

static void ignore(Search *search, const Entry *entry, bool may_be_frame)
{
    if (!is_image(entry))
        return;
    if (search->ignored++ == 0 || (may_be_frame && !search->may_have_lost_frames))
        search->first_ignored = entry->path;
    search->may_have_lost_frames |= may_be_frame;
}

static bool find_subfolder(const SearchFolder *folder, const char *names, const Entry **found,
                           Error *error)
{
    *found = NULL;
    FOR_EACH_ENTRY (entry, &folder->entries) {
        if (!entry->is_folder || !words_match(path_name(entry->path), names))
            continue;
        if (*found)
            return fail(error,
                        "%s and %s: either could hold the frames; move one away, or name the "
                        "frames with --list",
                        (*found)->path, entry->path);
        *found = entry;
    }
    return true;
}

static bool gather_subfolder(Search *search, const Entry *folder, Entries *images, Error *error)
{
    Entries all = {0};
    bool ok = entries_read_folder(&all, folder->path, &search->recording->strings, error);
    FOR_EACH_ENTRY (entry, &all) {
        /* A JPEG cannot hold depth, so one in the depth folder is only a visualisation. */
        if (is_frame_image(entry, true) &&
            (images == &search->colors || !words_match_suffix(entry->path, "jpg|jpeg")))
            ok = ok && entries_add(images, *entry, error);
        else
            ignore(search, entry, true);
    }
    entries_free(&all);
    return ok;
}

/* Tells depth from colour by words such as "depth" and "rgb" in the names, else by suffix. */
static bool gather_flat(Search *search, const SearchFolder *folder, Error *error)
{
    Entries images = {0};
    unsigned words = 0;
    bool ok = true;
    FOR_EACH_ENTRY (entry, &folder->entries) {
        if (is_frame_image(entry, false)) {
            words |= entry->words;
            ok = ok && entries_add(&images, *entry, error);
        } else {
            ignore(search, entry, words_match_suffix(entry->path, UNSUPPORTED_SUFFIXES));
        }
    }
    FOR_EACH_ENTRY (entry, &images) {
        bool can_be_depth = !words_match_suffix(entry->path, "jpg|jpeg|ppm");
        bool is_depth = can_be_depth && (words & WORD_DEPTH ? entry->words & WORD_DEPTH
                                                            : !(entry->words & WORD_COLOR));
        bool is_color = !is_depth && !(entry->words & WORD_DEPTH) &&
                        (entry->words & WORD_COLOR || !(words & WORD_COLOR));
        if (is_depth || is_color)
            ok = ok && entries_add(is_depth ? &search->recording->depths : &search->colors, *entry,
                                   error);
        else
            ignore(search, entry, false);
    }
    entries_free(&images);
    return ok;
}

/* Called when no colour was found: warns if another subfolder holds images that may be it. */
static bool warn_of_unused_pictures(Search *search, const SearchFolder *folder, const Entry *depth,
                                    Notes *notes, Error *error)
{
    bool ok = true;
    FOR_EACH_ENTRY (subfolder, &folder->entries) {
        if (!subfolder->is_folder || subfolder == depth ||
            subfolder->words & (WORD_OTHER_IMAGE | WORD_DEPTH))
            continue;
        Entries all = {0};
        size_t pictures = 0;
        ok =
            ok && (entries_read_folder(&all, subfolder->path, &search->recording->strings, error) ||
                   error->kind == ERROR_INPUT);
        FOR_EACH_ENTRY (entry, &all)
            pictures += is_image(entry) && !words_match_suffix(entry->path, "npy");
        entries_free(&all);
        if (pictures)
            notes_add(notes, NOTE_WARNING_ONCE,
                      "no colour is used, and images are ignored: %zu in %s; if they are the "
                      "colour, call that folder rgb, or name the frames with --list",
                      pictures, subfolder->path);
    }
    return ok;
}

/* The subfolder to search next: Replica's results/, or the only one there is. Else NULL. */
static const Entry *only_subfolder(const SearchFolder *folder)
{
    const Entry *only = NULL;
    size_t folders = 0;
    FOR_EACH_ENTRY (entry, &folder->entries) {
        if (entry->is_folder && words_match(path_name(entry->path), "results"))
            return entry;
        only = entry->is_folder ? entry : only;
        folders += entry->is_folder;
    }
    return folders == 1 ? only : NULL;
}

static bool fail_no_frames(const Search *search, const SearchFolder *folder, Error *error)
{
    enum { NAMES_SHOWN = 5 }; /* enough to recognise the folder; at 63 bytes each, they fit */
    char seen[400] = "";
    for (size_t i = 0, at = 0; i < folder->entries.count && i < NAMES_SHOWN; i++)
        at += (size_t)snprintf(seen + at, sizeof seen - at, "%s%.60s%s", i ? ", " : "",
                               path_name(folder->entries.items[i].path),
                               folder->entries.items[i].is_folder ? "/" : "");
    return fail(error,
                "%s: no depth images found%s (it holds %s%s); name one recording's folder, or the "
                "frames with --list",
                folder->path,
                search->ignored ? " but infrared, masks, thumbnails or other formats" : "",
                *seen ? seen : "nothing", folder->entries.count > NAMES_SHOWN ? ", ..." : "");
}

static SearchFolder *add_search_folder(Recording *recording, const char *path, Error *error)
{
    SearchFolder *folder = &recording->folders[recording->folder_count++];
    folder->path = pool_format(&recording->strings, error, "%s", path);
    return folder->path && entries_read_folder(&folder->entries, path, &recording->strings, error)
               ? folder
               : NULL;
}

static bool search_folder(Search *search, const char *path, double max_time_diff, Notes *notes,
                          Error *error)
{
    Recording *recording = search->recording;
    const SearchFolder *folder = add_search_folder(recording, path, error);
    if (!folder)
        return false;
    if (tum_has_lists(folder))
        return tum_read_lists(recording, folder, max_time_diff, notes, error);

    const Entry *depth, *color;
    if (!find_subfolder(folder, DEPTH_FOLDERS, &depth, error) ||
        !find_subfolder(folder, COLOR_FOLDERS, &color, error))
        return false;
    recording->layout = depth ? "a folder for each kind of image" : "one flat folder";
    FOR_EACH_ENTRY (entry, &search->colors) /* left from the parent, which had no depth */
        ignore(search, entry, false);
    search->colors.count = 0;
    if (depth ? !gather_subfolder(search, depth, &recording->depths, error)
              : !gather_flat(search, folder, error))
        return false;
    for (size_t i = 0; depth && i < folder->entries.count; i++)
        ignore(search, &folder->entries.items[i], false);
    if (color && search->colors.count > 0)
        notes_add(notes, NOTE_WARNING,
                  "the images in %s are ignored for those beside it, such as %s", color->path,
                  search->colors.items->path);
    else if (color && !gather_subfolder(search, color, &search->colors, error))
        return false;
    if (recording->depths.count)
        return (search->colors.count ||
                warn_of_unused_pictures(search, folder, depth, notes, error)) &&
               pair_images(recording, &search->colors, max_time_diff, notes, error);

    const Entry *inner = color ? NULL : only_subfolder(folder);
    return inner && recording->folder_count < SEARCH_FOLDERS_MAX
               ? search_folder(search, inner->path, max_time_diff, notes, error)
               : fail_no_frames(search, folder, error);
}

bool layout_is_part_of_recording(const char *folder)
{
    return words_match(path_name(folder), "results|" DEPTH_FOLDERS);
}

static bool add_parent_folder(Recording *recording, const char *folder, Error *error)
{
    Path real;
    if (!realpath(folder, real.text) || !layout_is_part_of_recording(real.text))
        return true;
    Path above = path_folder(real.text);
    return add_search_folder(recording, above.text, error) != NULL;
}

bool layout_find_frames(Recording *recording, const char *folder, double max_time_diff,
                        Notes *notes, Error *error)
{
    Search search = {.recording = recording};
    bool ok = add_parent_folder(recording, folder, error) &&
              search_folder(&search, folder, max_time_diff, notes, error);
    if (ok && search.ignored)
        notes_add(notes, search.may_have_lost_frames ? NOTE_WARNING : NOTE_INFO,
                  "images ignored for their name or format: %zu, such as %s", search.ignored,
                  search.first_ignored);
    entries_free(&search.colors);
    return ok;
}
