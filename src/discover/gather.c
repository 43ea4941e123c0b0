#include "discover/gather.h"

#include <sys/stat.h>

#include "discover/pairing.h"
#include "discover/raw_snapshot.h"
#include "discover/second_choice.h"
#include "image/bare.h"

static bool has_bare_size(const Entry *entry)
{
    struct stat status;
    return name_has_role(entry->path, AS_SUFFIX, NAMED_BARE_PIXELS) &&
           stat(entry->path, &status) == 0 && bare_has_size((size_t)status.st_size);
}

bool entry_is_image(const Entry *entry)
{
    return !entry->is_folder &&
           (name_has_role(entry->path, AS_SUFFIX, NAMED_IMAGE | NAMED_UNSUPPORTED_IMAGE) ||
            has_bare_size(entry));
}

/* A camera matrix or poses, saved by NumPy. */
static bool is_matrix(const Entry *entry)
{
    enum { MATRIX_SIZE_MAX = 128 + 16 * sizeof(double) };
    struct stat status;
    unsigned roles = entry->roles & ~(unsigned)NAMED_FILLER;
    if (!words_match_suffix(entry->path, "npy") || roles == NAMED_DEPTH)
        return false;
    if (!(roles & (NAMED_DEPTH | NAMED_COLOR)) &&
        (roles & NAMED_POSE || name_has_role(entry->path, AS_FRAGMENT, NAMED_POSE)))
        return true;
    return (entry->number_count == 0 || roles & (NAMED_CAMERA | NAMED_POSE | NAMED_EXTRINSICS)) &&
           stat(entry->path, &status) == 0 && status.st_size > 0 &&
           status.st_size <= MATRIX_SIZE_MAX;
}

/* After one file of a Kinect's size, all of its series count, so that a truncated one will fail. */
static bool is_bare_depth(const Entry *entry, const Entries *images)
{
    return (entry->roles & NAMED_DEPTH || !(entry->roles & NAMED_COLOR)) &&
           ((images->count && images->items[images->count - 1].series == entry->series) ||
            has_bare_size(entry));
}

/*
 * A PNG that we wrote, such as a preview, is not a frame. To avoid opening thousands of files, that
 * check is skipped for names like depth_007.png or depth/007.png.
 */
static bool is_frame_image(const Entry *entry, bool in_own_folder, bool is_bare)
{
    bool is_named =
        entry->number_count > 0 && (in_own_folder || entry->roles & (NAMED_DEPTH | NAMED_COLOR));
    return !entry->is_folder &&
           (name_has_role(entry->path, AS_SUFFIX, NAMED_IMAGE) || is_bare ||
            (entry->roles & NAMED_DEPTH && raw_snapshot_is_at(entry->path))) &&
           !(entry->roles & NAMED_OTHER_IMAGE) && !is_matrix(entry) &&
           !words_match_suffix(path_stem(entry->path).text, "obj|ply") && /* a mesh's texture */
           (is_named || !words_match_suffix(entry->path, "png") || !image_is_ours(entry->path));
}

void gather_ignore(Gathering *gathering, const Entry *entry, bool may_be_frame)
{
    if (!entry_is_image(entry) || is_matrix(entry))
        return;
    if (gathering->ignored++ == 0 || (may_be_frame && !gathering->may_have_lost_frames))
        gathering->first_ignored = entry->path;
    gathering->may_have_lost_frames |= may_be_frame;
}

void gather_note_ignored(const Gathering *gathering, NoteLevel level, Notes *notes)
{
    if (gathering->ignored)
        notes_add(notes, level, "images ignored for their name, content or format: %zu, such as %s",
                  gathering->ignored, gathering->first_ignored);
}

void gather_discard(Gathering *gathering)
{
    Entries *gathered[] = {&gathering->recording->depths, &gathering->colors};
    for (size_t i = 0; i < COUNT_OF(gathered); i++) {
        FOR_EACH_ENTRY (entry, gathered[i])
            gather_ignore(gathering, entry, false);
        gathered[i]->count = 0;
    }
    gathering->color_is_guess = false;
}

/* Files without a header are ignored beside depth in an image format, as they are copies of it. */
static bool may_take_bare_files(const Entries *entries)
{
    bool has_any = false;
    FOR_EACH_ENTRY (entry, entries)
        has_any |= name_has_role(entry->path, AS_SUFFIX, NAMED_BARE_PIXELS);
    Probes probes = {0};
    FOR_EACH_ENTRY (entry, entries) {
        bool is_new = has_any && !entry_is_second_choice(entry) &&
                      is_frame_image(entry, true, false) && probes_add(&probes, entry);
        if (is_new && file_probe(entry->path) == LOOKS_LIKE_DEPTH)
            return false;
    }
    return has_any;
}

/* `images` holds the frames in other formats already. */
static bool keep_second_choices(Gathering *gathering, const Entries *entries, Entries *images,
                                Error *error)
{
    SecondChoices second = {.choices = gathering->choices,
                            .entries = entries,
                            .usual = images,
                            .is_color_folder = images == &gathering->colors};
    size_t usual_count = images->count;
    FOR_EACH_ENTRY (entry, entries) {
        if (!entry_is_second_choice(entry))
            continue;
        if (!second_choice_is_frame(&second, entry))
            gather_ignore(gathering, entry, !(entry->roles & NAMED_OTHER_IMAGE));
        else if (!entries_add(images, *entry, error))
            return false;
    }
    if (usual_count > 0 && images->count > usual_count)
        entries_sort(images);
    return true;
}

static bool is_first_choice(const Entry *entry, const void *context)
{
    (void)context;
    return !entry_is_second_choice(entry);
}

/* Colour of second choice is ignored beside other colour, unless that is a few strays. */
static void drop_copies_of_color(Gathering *gathering)
{
    Entries *colors = &gathering->colors;
    size_t copies = 0;
    FOR_EACH_ENTRY (entry, colors)
        copies += entry_is_second_choice(entry);
    if (copies == 0 || copies > 2 * (colors->count - copies))
        return;
    FOR_EACH_ENTRY (entry, colors)
        if (entry_is_second_choice(entry))
            gather_ignore(gathering, entry, true);
    entries_keep(colors, is_first_choice, NULL);
}

/* `images` are the gathering's colours, or else candidates for the depth. */
static bool keep_frame_images(Gathering *gathering, const Entries *entries, bool in_own_folder,
                              Entries *images, Error *error)
{
    bool takes_bare = images != &gathering->colors && may_take_bare_files(entries);
    bool has_second_choices = false;
    FOR_EACH_ENTRY (entry, entries) {
        if (entry_is_second_choice(entry))
            has_second_choices = true;
        else if (!is_frame_image(entry, in_own_folder, takes_bare && is_bare_depth(entry, images)))
            gather_ignore(gathering, entry,
                          in_own_folder ||
                              (name_has_role(entry->path, AS_SUFFIX, NAMED_UNSUPPORTED_IMAGE) &&
                               !(entry->roles & NAMED_OTHER_IMAGE)));
        else if (!entries_add(images, *entry, error))
            return false;
    }
    return !has_second_choices || keep_second_choices(gathering, entries, images, error);
}

/* For a folder that holds one kind of image. */
static bool read_own_folder(Gathering *gathering, const char *folder, Entries *images, Error *error)
{
    Entries all = {0};
    bool ok = entries_read_folder(&all, folder, &gathering->recording->strings, error) &&
              keep_frame_images(gathering, &all, true, images, error);
    entries_free(&all);
    return ok;
}

bool gather_color_folder(Gathering *gathering, const char *folder, Error *error)
{
    bool ok = read_own_folder(gathering, folder, &gathering->colors, error);
    drop_copies_of_color(gathering);
    return ok;
}

bool gather_depth_folder(Gathering *gathering, const char *folder, Error *error)
{
    Entries images = {0};
    Probes probes = {0};
    bool ok = read_own_folder(gathering, folder, &images, error);
    /* Names that say colour may be colourised copies here. Marked as depth too, they get probed. */
    for (size_t i = 0; i < images.count; i++)
        images.items[i].roles |= images.items[i].roles & NAMED_COLOR ? NAMED_DEPTH : 0;
    probes_look(&probes, &images, gathering->choices);
    FOR_EACH_ENTRY (entry, &images) {
        if (name_has_role(entry->path, AS_SUFFIX, NAMED_COLOR) ||
            probes_show_picture(&probes, entry))
            gather_ignore(gathering, entry, !probes.has_depth);
        else
            ok = ok && entries_add(&gathering->recording->depths, *entry, error);
    }
    entries_free(&images);
    return ok;
}

/* What an image is taken for. Of the three kinds of colour, the first that occurs is used. */
typedef enum { USE_NAMED_COLOR, USE_UNNAMED_COLOR, USE_ALIGNED_COLOR, USE_DEPTH, USE_NOTHING } Use;

static Use use_of(const Probes *probes, const Entry *entry, bool any_depth_is_named)
{
    bool says_depth = entry->roles & NAMED_DEPTH, says_color = entry->roles & NAMED_COLOR;
    if (entry_may_be_depth(entry) && !probes_show_picture(probes, entry) &&
        (says_depth || !any_depth_is_named))
        return USE_DEPTH;
    if (says_depth && says_color && name_has_role(entry->path, AS_HINT, NAMED_ALIGNED))
        return USE_ALIGNED_COLOR; /* such as color_aligned_to_depth */
    if (says_depth)
        return USE_NOTHING; /* a colourised copy, such as depth_color */
    return says_color ? USE_NAMED_COLOR : USE_UNNAMED_COLOR;
}

bool gather_flat(Gathering *gathering, const Entries *entries, Error *error)
{
    Entries images = {0};
    Probes probes = {0};
    bool ok = keep_frame_images(gathering, entries, false, &images, error);
    bool is_named = false; /* some image that can be depth is also called so */
    probes_look(&probes, &images, gathering->choices);
    FOR_EACH_ENTRY (entry, &images)
        is_named |= entry->roles & NAMED_DEPTH &&
                    (!probes.has_depth ||
                     (entry_may_be_depth(entry) && !probes_show_picture(&probes, entry)));
    size_t counts[USE_NOTHING + 1] = {0};
    FOR_EACH_ENTRY (entry, &images)
        counts[use_of(&probes, entry, is_named)]++;
    /* Where no name says depth, a few unnamed pictures are strays, such as plots. */
    if (!is_named && probes.has_depth && 2 * counts[USE_UNNAMED_COLOR] < counts[USE_DEPTH])
        counts[USE_UNNAMED_COLOR] = 0;
    Use as_color = USE_NAMED_COLOR;
    while (as_color < USE_ALIGNED_COLOR && counts[as_color] == 0)
        as_color++;
    gathering->color_is_guess = as_color == USE_UNNAMED_COLOR && !is_named && probes.has_depth;
    FOR_EACH_ENTRY (entry, &images) {
        Use use = use_of(&probes, entry, is_named);
        if (use == USE_DEPTH || use == as_color)
            ok = ok &&
                 entries_add(use == USE_DEPTH ? &gathering->recording->depths : &gathering->colors,
                             *entry, error);
        else
            gather_ignore(gathering, entry, false);
    }
    entries_free(&images);
    drop_copies_of_color(gathering);
    /* A picture from the web may lie in any folder, so it is colour only if it pairs. */
    gathering->color_is_guess |= as_color == USE_UNNAMED_COLOR && gathering->colors.count > 0 &&
                                 entry_is_second_choice(gathering->colors.items);
    return ok;
}

bool gather_pair(Gathering *gathering, Notes *notes, Error *error)
{
    Recording *recording = gathering->recording;
    const SourceChoices *choices = gathering->choices;
    bool ok = pair_images(recording, &gathering->colors, choices->max_time_diff, notes, error);
    FOR_EACH_FRAME (frame, recording)
        if (ok && words_match_suffix(frame->depth.path, "raw"))
            ok = raw_snapshot_resolve(frame, choices, &recording->strings, notes, error);
    return ok;
}
