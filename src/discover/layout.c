#include "discover/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "discover/apps.h"
#include "discover/camera_names.h"
#include "discover/parts.h"
#include "discover/subfolders.h"
#include "discover/tum.h"
#include "discover/unread_folder.h"
#include "match/overview.h"

static bool search_folder(Gathering *gathering, const char *path, Notes *notes, Error *error);

/* The subfolder to search next: Replica's or Polycam's, or the only one there is. Else NULL. */
static const Entry *only_subfolder(const SearchFolder *folder)
{
    const Entry *only = entries_find(&folder->entries, "results");
    only = only && only->is_folder ? only : entries_find(&folder->entries, "keyframes");
    if (only && only->is_folder)
        return only;
    size_t folders = 0;
    FOR_EACH_ENTRY (entry, &folder->entries) {
        only = entry->is_folder ? entry : only;
        folders += entry->is_folder;
    }
    return folders == 1 ? only : NULL;
}

/* `depth` is the subfolder that should have held them, or NULL. */
static bool fail_no_frames(const Gathering *gathering, const SearchFolder *folder,
                           const Entry *depth, Error *error)
{
    const App *app = gathering->recording->app;
    if (!app && !app_check_unrecognised(folder, error))
        return false;
    if (app && app->if_no_depth)
        return fail(error, "%s: this folder of %s has no depth images that can be read; %s",
                    folder->path, app->name, app->if_no_depth);
    gathering->recording->depth_place = DEPTH_NOWHERE;
    if (!unread_folder_check(depth ? depth->path : folder->path, error))
        return false;
    enum { NAMES_SHOWN = 5 }; /* enough to recognise the folder; at 63 bytes each, they fit */
    char seen[400] = "";
    for (size_t i = 0, at = 0; i < folder->entries.count && i < NAMES_SHOWN; i++)
        at += (size_t)snprintf(seen + at, sizeof seen - at, "%s%.60s%s", i ? ", " : "",
                               path_name(folder->entries.items[i].path),
                               folder->entries.items[i].is_folder ? "/" : "");
    return fail(
        error,
        "%s: no depth images found%s (it holds %s%s); name one recording's folder, its "
        "DEPTH-DIR and COLOR-DIR, or the frames with --list; for many recordings, add --recursive",
        folder->path, gathering->ignored ? " but infrared, masks, thumbnails or other formats" : "",
        *seen ? seen : "nothing", folder->entries.count > NAMES_SHOWN ? ", ..." : "");
}

static SearchFolder *add_search_folder(Recording *recording, const char *path, Error *error)
{
    SearchFolder *folder = &recording->folders[recording->folder_count++];
    folder->path = pool_format(&recording->strings, error, "%s", path);
    if (!folder->path)
        return NULL;
    bool ok = recording->is_excerpt
                  ? entries_read_overview(&folder->entries, path, &recording->strings, error)
                  : entries_read_folder(&folder->entries, path, &recording->strings, error);
    return ok ? folder : NULL;
}

/* Colour that was only guessed is left out if it does not pair. */
static bool pair_with_guessed_color(Gathering *gathering, Notes *notes, Error *error)
{
    gathering->recording->color_is_optional = true;
    if (gather_pair(gathering, notes, error))
        return true;
    if (error->kind != ERROR_INPUT)
        return false;
    notes_add(notes, NOTE_WARNING, "no colour is used: %s", error->message);
    gathering->colors.count = 0;
    series_free(&gathering->recording->names);
    return gather_pair(gathering, notes, error);
}

/* `depth` is the subfolder that the depth came from, or NULL. */
static bool add_color_and_pair(Gathering *gathering, const SearchFolder *folder, const Entry *depth,
                               const Entry *color, Notes *notes, Error *error)
{
    gathering->recording->layout = depth ? "a folder for each kind of image" : "one flat folder";
    bool has_own = gathering->colors.count > 0;
    if (color && has_own)
        notes_add(notes, NOTE_WARNING,
                  "the images in %s are ignored for those beside it, such as %s", color->path,
                  gathering->colors.items->path);
    if (!color && !has_own &&
        !subfolder_guess_color(gathering, folder, depth, &color, notes, error))
        return false;
    if (color && !has_own &&
        !gather_color_folder(
            gathering, camera_names_enter(color->path, gathering->recording->camera_name).text,
            error))
        return false;
    if (gathering->color_is_guess)
        return pair_with_guessed_color(gathering, notes, error);
    return gather_pair(gathering, notes, error);
}

/* True if no depth was gathered, or only a picture that lies beside subfolders, such as a plot. */
static bool has_no_true_depth(const Gathering *gathering, const SearchFolder *folder)
{
    const Entries *depths = &gathering->recording->depths;
    bool has_subfolders = false;
    FOR_EACH_ENTRY (entry, &folder->entries)
        has_subfolders |= entry->is_folder;
    return depths->count == 0 ||
           (has_subfolders && !gathering->choices->depth_may_be_picture &&
            !(depths->items->roles & NAMED_DEPTH && depths->items->number_count) &&
            image_probe(depths->items->path) == LOOKS_LIKE_PICTURE);
}

/* Looks for depth in a subfolder of a usual name, then among the files, then in any subfolder. */
static bool search_images(Gathering *gathering, const SearchFolder *folder, Notes *notes,
                          Error *error)
{
    Recording *recording = gathering->recording;
    const Entry *depth, *color, *inner = NULL;
    if (!subfolder_of_depth(gathering, folder, &depth, notes, error) ||
        !subfolder_of_color(folder, &color, error))
        return false;
    for (size_t i = 0; depth && i < folder->entries.count; i++)
        gather_ignore(gathering, &folder->entries.items[i], false);
    recording->depth_place = depth ? DEPTH_AS_STATED : DEPTH_AMONG_FILES;
    if (!depth && !gather_flat(gathering, &folder->entries, error))
        return false;
    if (!depth && has_no_true_depth(gathering, folder)) {
        bool is_whole = false;
        recording->depth_place = DEPTH_BY_GUESS;
        inner = color ? NULL : only_subfolder(folder);
        if (!inner && !subfolder_guess_depth(gathering, folder, &depth, &is_whole, notes, error))
            return false;
        inner = depth && (is_whole || depth == color) ? depth : inner;
        if (inner || depth)
            gather_discard(gathering);
        else
            recording->depth_place = DEPTH_AMONG_FILES;
    }
    if (inner && recording->folder_count < SEARCH_FOLDERS_MAX)
        return search_folder(gathering, inner->path, notes, error);
    if (depth &&
        !gather_depth_folder(gathering,
                             camera_names_enter(depth->path, recording->camera_name).text, error))
        return false;
    return recording->depths.count
               ? add_color_and_pair(gathering, folder, depth, color, notes, error)
               : fail_no_frames(gathering, folder, depth, error);
}

/* Fails for a dangling link such as rgb, so that its images are not left out in silence. */
static bool check_links(const SearchFolder *folder, Error *error)
{
    FOR_EACH_ENTRY (entry, &folder->entries)
        if (entry_is_lost_folder(entry) &&
            (subfolder_is_called_color(entry) || entry->roles & NAMED_DEPTH ||
             part_has_usual_name(entry->path)))
            return entry_check_link(entry, error);
    return true;
}

static bool search_folder(Gathering *gathering, const char *path, Notes *notes, Error *error)
{
    Recording *recording = gathering->recording;
    const SourceChoices *choices = gathering->choices;
    SearchFolder *folder = add_search_folder(recording, path, error);
    if (!folder)
        return false;
    if (choices->folder_cameras && path == choices->recording) {
        recording->camera_name = choices->poses.camera_name;
        camera_names_keep_own(&folder->entries, choices->folder_cameras, recording->camera_name);
    }
    recording->depth_place = DEPTH_AS_STATED;
    if (!check_links(folder, error))
        return false;
    app_recognise(recording, folder);
    const App *app = recording->app_folder == folder ? recording->app : NULL;
    if (tum_has_lists(folder, notes))
        return tum_read_lists(recording, folder, gathering->choices, notes, error);
    if (app && app->add_frames && !app->add_frames(gathering, notes, error))
        return false;
    return recording->count || search_images(gathering, folder, notes, error);
}

static bool add_parent_folder(Recording *recording, const char *folder, Error *error)
{
    const SearchFolder *parent = add_search_folder(recording, folder, error);
    if (parent)
        app_recognise(recording, parent);
    return parent != NULL;
}

bool layout_find_around(Recording *recording, Error *error)
{
    Path own = path_folder(recording->frames->depth.path), real;
    const char *color = recording->frames->color.path;
    if (!part_locate(own.text, &real))
        return true; /* reading the frame will report that */
    Path inner = path_folder(real.text), outer = path_folder(inner.text);
    bool is_part = part_belongs_to_parent(real.text, color ? path_folder(color).text : NULL);
    bool is_in_inner_folder =
        is_part && name_has_role(inner.text, AS_WHOLE_NAME, NAMED_FRAMES_FOLDER);
    bool is_subfolder = is_part && !name_has_role(real.text, AS_WHOLE_NAME, NAMED_FRAMES_FOLDER);
    if ((is_in_inner_folder && !add_parent_folder(recording, outer.text, error)) ||
        (is_part && !add_parent_folder(recording, inner.text, error)) ||
        (!is_subfolder && !add_parent_folder(recording, own.text, error)))
        return false;
    tum_imply_camera(recording, &recording->folders[recording->folder_count - 1]);
    return true;
}

/* If the folder is a part of the one above, the calibration and poses may lie there. */
static bool add_parent_of_part(Recording *recording, const char *folder, const char *color,
                               Error *error)
{
    Path real;
    if (!part_locate(folder, &real) || !part_belongs_to_parent(real.text, color))
        return true;
    if (!add_parent_folder(recording, path_folder(real.text).text, error))
        return false;
    tum_imply_camera(recording, recording->folders);
    return true;
}

static bool search_two_folders(Gathering *gathering, const char *depth, const char *color,
                               Notes *notes, Error *error)
{
    Recording *recording = gathering->recording;
    recording->layout = "two folders";
    if (!gather_depth_folder(gathering, depth, error) ||
        !gather_color_folder(gathering, color, error))
        return false;
    if (gathering->colors.count == 0)
        return fail(error, "%s: no images in it; name the colour's folder, or the output after -o",
                    color);
    if (recording->depths.count == 0)
        return unread_folder_check(depth, error) &&
               fail(error, "%s: no depth images in it; name the folder that holds them", depth);
    return add_parent_of_part(recording, depth, color, error) &&
           add_search_folder(recording, depth, error) && gather_pair(gathering, notes, error);
}

/* Fails if the arrays that were taken for depth are stacks or pickles, from first to last. */
static bool check_arrays_are_frames(const Entries *depths, Error *error)
{
    return depths->count == 0 || !words_match_suffix(depths->items->path, "npy") ||
           image_check_is_one_frame(depths->items[depths->count - 1].path, true, &(Error){0}) ||
           image_check_is_one_frame(depths->items->path, true, error);
}

bool layout_find_frames(Recording *recording, const SourceChoices *choices, Notes *notes,
                        Error *error)
{
    Gathering gathering = {.recording = recording, .choices = choices};
    const char *folder = choices->recording, *color = choices->color_folder;
    bool ok = color && !path_is_same_file(folder, color)
                  ? search_two_folders(&gathering, folder, color, notes, error)
                  : add_parent_of_part(recording, folder, NULL, error) &&
                        search_folder(&gathering, folder, notes, error);
    ok = check_arrays_are_frames(&recording->depths, error) && ok;
    if (ok)
        gather_note_ignored(&gathering, gathering.may_have_lost_frames ? NOTE_WARNING : NOTE_INFO,
                            notes);
    if (recording->app)
        recording->layout = recording->app->name;
    entries_free(&gathering.colors);
    return ok && (!recording->document.value ||
                  recording_note_file(recording, "", recording->document.label, error));
}
