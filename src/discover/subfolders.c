#include "discover/subfolders.h"

#define NAME_BOTH "name that folder after the depth's, as in rgbd2ply DEPTH-DIR COLOR-DIR"

static bool fail_either(const Entry *first, const Entry *second, Error *error)
{
    return fail(error,
                "%s and %s: either could hold the frames; name the ones you mean, as in rgbd2ply "
                "DEPTH-DIR COLOR-DIR",
                first->path, second->path);
}

static bool find_by_name(const SearchFolder *folder, unsigned role, const Entry **found,
                         Error *error)
{
    *found = NULL;
    FOR_EACH_ENTRY (entry, &folder->entries) {
        if (!entry->is_folder || !name_has_role(entry->path, AS_WHOLE_NAME, role))
            continue;
        if (*found)
            return fail_either(*found, entry, error);
        *found = entry;
    }
    return true;
}

bool subfolder_of_color(const SearchFolder *folder, const Entry **found, Error *error)
{
    return find_by_name(folder, NAMED_COLOR, found, error);
}

bool subfolder_is_called_depth(const char *path)
{
    return name_has_role(path, AS_FRAGMENT, NAMED_DEPTH);
}

bool subfolder_is_of_other_kind(const Entry *entry)
{
    return entry->roles & NAMED_OTHER_IMAGE ||
           name_has_role(entry->path, AS_FRAGMENT, NAMED_OTHER_IMAGE);
}

/* A subfolder's images, as they would be sorted if it were a recording. */
typedef struct {
    bool holds_depth, has_color;
    bool is_second_choice;     /* by the format of its depth */
    size_t pictures;           /* images that are no arrays, in any format */
    const char *first_picture; /* NULL if there is none */
    const char *inner_color;   /* NULL, or a folder in it with a usual name for colour */
} Contents;

/* A folder that cannot be listed counts as empty. */
static bool look_into(const Gathering *gathering, const Entry *subfolder, Contents *contents,
                      Error *error)
{
    Recording trial = {0};
    Gathering inner = {.recording = &trial, .choices = gathering->choices};
    Entries all = {0};
    bool ok = (entries_read_folder(&all, subfolder->path, &gathering->recording->strings, error) ||
               error->kind == ERROR_INPUT) &&
              gather_flat(&inner, &all, error);
    *contents = (Contents){.has_color = inner.colors.count > 0};
    if (trial.depths.count && !entry_is_table(trial.depths.items))
        contents->holds_depth = file_probe(trial.depths.items->path) == LOOKS_LIKE_DEPTH ||
                                (gathering->choices->depth_may_be_picture &&
                                 subfolder_is_called_depth(subfolder->path));
    contents->is_second_choice =
        contents->holds_depth &&
        name_has_role(trial.depths.items->path, AS_SUFFIX, NAMED_SECOND_CHOICE);
    bool has_picture_arrays = subfolder_is_called_color(subfolder);
    const Entry *inner_color = entries_find_role(&all, NAMED_COLOR);
    contents->inner_color = inner_color ? inner_color->path : NULL;
    FOR_EACH_ENTRY (entry, &all)
        if (entry_is_image(entry) &&
            (has_picture_arrays || !words_match_suffix(entry->path, "npy")) &&
            contents->pictures++ == 0)
            contents->first_picture = entry->path;
    entries_free(&all);
    entries_free(&inner.colors);
    recording_free(&trial);
    return ok;
}

static bool may_hold_frames(const Gathering *gathering, const Entry *entry)
{
    return entry->is_folder && !(entry->roles & NAMED_OTHER_IMAGE) &&
           !source_has_side_images_in(gathering->choices, entry->path);
}

/* Looks for the only subfolder that holds depth, among those whose names say so or the others. */
static bool find_by_content(const Gathering *gathering, const SearchFolder *folder, bool is_named,
                            const Entry **found, bool *has_color, Error *error)
{
    /* Indexed by is_second_choice. Those folders count only if there is no other. */
    struct {
        const Entry *first, *rival;
        bool has_color;
    } kinds[2] = {0};
    FOR_EACH_ENTRY (entry, &folder->entries) {
        if (kinds->rival || !may_hold_frames(gathering, entry) ||
            subfolder_is_of_other_kind(entry) || subfolder_is_called_depth(entry->path) != is_named)
            continue;
        Contents contents;
        if (!look_into(gathering, entry, &contents, error))
            return false;
        int kind = contents.is_second_choice;
        if (contents.holds_depth && kinds[kind].first) {
            kinds[kind].rival = entry;
        } else if (contents.holds_depth) {
            kinds[kind].first = entry;
            kinds[kind].has_color = contents.has_color && !is_named;
        }
    }
    int best = kinds->first ? 0 : 1;
    /* Unnamed rivals are more likely several recordings, which the caller lists. */
    *found = kinds[best].rival ? NULL : kinds[best].first;
    *has_color = kinds[best].has_color;
    return !kinds[best].rival || !is_named ||
           fail_either(kinds[best].first, kinds[best].rival, error);
}

bool subfolder_guess_depth(const Gathering *gathering, const SearchFolder *folder,
                           const Entry **found, bool *has_color, Notes *notes, Error *error)
{
    if (!find_by_content(gathering, folder, true, found, has_color, error) ||
        (!*found && !find_by_content(gathering, folder, false, found, has_color, error)))
        return false;
    if (*found)
        notes_add(notes, subfolder_is_called_depth((*found)->path) ? NOTE_DETAIL : NOTE_WARNING,
                  "the depth is taken from %s, the one folder whose images can be that",
                  (*found)->path);
    return true;
}

bool subfolder_of_depth(const Gathering *gathering, const SearchFolder *folder, const Entry **found,
                        Notes *notes, Error *error)
{
    if (!find_by_name(folder, NAMED_DEPTH, found, error))
        return false;
    bool has_rival = false;
    FOR_EACH_ENTRY (entry, &folder->entries)
        has_rival |= entry != *found && may_hold_frames(gathering, entry) &&
                     name_has_role(entry->path, AS_HINT, NAMED_DEPTH);
    Contents contents = {0};
    if (!*found || !has_rival || gathering->choices->depth_may_be_picture)
        return true;
    if (!look_into(gathering, *found, &contents, error))
        return false;
    if (contents.holds_depth || !contents.first_picture ||
        image_probe(contents.first_picture) != LOOKS_LIKE_PICTURE)
        return true;
    const Entry *rival;
    if (!subfolder_guess_depth(gathering, folder, &rival, &(bool){0}, notes, error))
        return false;
    *found = rival ? rival : *found;
    return true;
}

/* Pictures of another shape would need a second camera, without which every frame would fail. */
static bool has_shape_of_depth(const Gathering *gathering, const char *picture)
{
    int size[4];
    return image_probe_size(gathering->recording->depths.items->path, &size[0], &size[1]) &&
           image_probe_size(picture, &size[2], &size[3]) &&
           same_aspect(size[0], size[1], size[2], size[3]);
}

bool subfolder_is_called_color(const Entry *entry)
{
    return entry->roles & NAMED_COLOR ||
           name_has_role(entry->path, AS_WHOLE_NAME, NAMED_COLOR | NAMED_LIKELY_COLOR);
}

static bool may_be_color(const Entry *entry, const Contents *contents)
{
    /* BOP's grey pictures may have 16 bits. */
    return (!contents->holds_depth || name_has_role(entry->path, AS_WHOLE_NAME, NAMED_GREY)) &&
           !subfolder_is_of_other_kind(entry) && !image_is_ours(contents->first_picture);
}

static void warn_of_pictures(const Entry *entry, const Contents *contents, Notes *notes)
{
    if (contents->inner_color)
        notes_add(notes, NOTE_WARNING_ONCE, "no colour is used; if %s holds it, " NAME_BOTH,
                  contents->inner_color);
    if (contents->pictures)
        notes_add(notes, NOTE_WARNING_ONCE,
                  "no colour is used, and images are ignored: %zu in %s; if they are the "
                  "colour, " NAME_BOTH,
                  contents->pictures, entry->path);
}

bool subfolder_guess_color(Gathering *gathering, const SearchFolder *folder, const Entry *depth,
                           const Entry **found, Notes *notes, Error *error)
{
    /* The candidates so far. Once one has a name that says colour, only such ones count. */
    size_t count = 0;
    const char *picture = NULL;
    bool is_named = false;
    Notes passed_over = {0};
    FOR_EACH_ENTRY (entry, &folder->entries) {
        Contents contents = {0};
        if (may_hold_frames(gathering, entry) && entry != depth &&
            !subfolder_is_called_depth(entry->path) &&
            !look_into(gathering, entry, &contents, error))
            return false;
        warn_of_pictures(entry, &contents, &passed_over);
        if (!contents.pictures || !may_be_color(entry, &contents))
            continue;
        if (subfolder_is_called_color(entry) && !is_named) {
            is_named = true;
            count = 0;
        }
        if (subfolder_is_called_color(entry) == is_named) {
            count++;
            *found = entry;
            picture = contents.first_picture;
        }
    }
    if (count != 1 || !has_shape_of_depth(gathering, picture))
        *found = NULL;
    gathering->color_is_guess |= *found != NULL;
    if (*found)
        notes_add(notes, is_named ? NOTE_DETAIL : NOTE_WARNING, "the colour is taken from %s%s",
                  (*found)->path, is_named ? "" : "; if it is none, move it away");
    else
        notes_add_all(notes, &passed_over);
    return true;
}
