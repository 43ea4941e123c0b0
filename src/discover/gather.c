#include "discover/gather.h"

#include <sys/stat.h>

#include "discover/pairing.h"
#include "discover/raw_snapshot.h"
#include "image/bare.h"
#include "image/roles.h"
#include "match/overview.h"

/* A chosen limit on the series that are looked into; images of any others go by their names. */
enum { SERIES_MAX = 64 };
/* A few files may speak for their series, so that a damaged one fails as a frame. */
enum { TRIES_MAX = 3 };

/* What the first image of each series holds. Empty when zeroed. */
typedef struct {
    struct {
        const Entry *first;
        Looks looks;
    } series[SERIES_MAX];
    int count;
    bool has_depth; /* one series surely holds depth, so those that look like pictures do not */
} Probes;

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

Looks file_probe(const char *path)
{
    return raw_snapshot_is_at(path) ? LOOKS_LIKE_DEPTH : image_probe(path);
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

static bool may_be_depth(const Entry *entry)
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

static int series_of(const Probes *probes, const Entry *entry)
{
    int at = 0;
    while (at < probes->count && probes->series[at].first->series != entry->series)
        at++;
    return at;
}

/* Adds the entry's series, if it is a new one that may hold depth. */
static bool add_series(Probes *probes, const Entry *entry)
{
    if (probes->count == SERIES_MAX || series_of(probes, entry) < probes->count ||
        !may_be_depth(entry))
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

/* Opens no file unless the names leave several series that could be the depth. */
static void probe_series(Probes *probes, const Entries *images, const SourceChoices *choices)
{
    FOR_EACH_ENTRY (entry, images)
        add_series(probes, entry);
    for (int i = 0; probes->count > 1 && !choices->depth_may_be_picture && i < probes->count; i++) {
        probes->series[i].looks = looks_of_series(images, probes->series[i].first);
        probes->has_depth |= probes->series[i].looks == LOOKS_LIKE_DEPTH;
    }
}

static bool is_picture(const Probes *probes, const Entry *entry)
{
    int at = series_of(probes, entry);
    return probes->has_depth && at < probes->count &&
           probes->series[at].looks == LOOKS_LIKE_PICTURE;
}

static bool is_second_choice(const Entry *entry)
{
    return !entry->is_folder && name_has_role(entry->path, AS_SUFFIX, NAMED_SECOND_CHOICE);
}

/* Files without a header are ignored beside depth in an image format, as they are copies of it. */
static bool may_take_bare_files(const Entries *entries)
{
    bool has_any = false;
    FOR_EACH_ENTRY (entry, entries)
        has_any |= name_has_role(entry->path, AS_SUFFIX, NAMED_BARE_PIXELS);
    Probes probes = {0};
    FOR_EACH_ENTRY (entry, entries) {
        bool is_new = has_any && !is_second_choice(entry) && is_frame_image(entry, true, false) &&
                      add_series(&probes, entry);
        if (is_new && file_probe(entry->path) == LOOKS_LIKE_DEPTH)
            return false;
    }
    return has_any;
}

static bool holds_depth(const Entries *images, const SourceChoices *choices)
{
    Probes probes = {0};
    FOR_EACH_ENTRY (entry, images)
        if (add_series(&probes, entry) && !entry_is_table(entry) &&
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

/* Decides on a folder's files in the formats of second choice. Set the first three members. */
typedef struct {
    const Gathering *gathering;
    const Entries *entries, *usual; /* all files, and the images among them in other formats */
    bool is_probed, has_usual_depth;
    Probes tables; /* LOOKS_UNKNOWN for the series that hold no frames */
} SecondChoices;

static bool takes_second_choice(SecondChoices *second, const Entry *entry)
{
    bool is_color_folder = second->usual == &second->gathering->colors;
    if (entry->roles & (NAMED_OTHER_IMAGE | NAMED_POSE | NAMED_EXTRINSICS))
        return false;
    if (name_has_role(entry->path, AS_SUFFIX, NAMED_COLOR))
        return is_color_folder || entry->roles & NAMED_COLOR || !(entry->roles & NAMED_DEPTH);
    bool as_color = is_color_folder || !may_be_depth(entry);
    if (as_color && !words_match_suffix(entry->path, "npz"))
        return false;
    if (!as_color && !second->is_probed) {
        const SourceChoices *choices = second->gathering->choices;
        second->is_probed = true;
        second->has_usual_depth = !choices->images && holds_depth(second->usual, choices);
    }
    if (!as_color && second->has_usual_depth)
        return false;
    if (name_has_role(entry->path, AS_SUFFIX, NAMED_IMAGE))
        return true;
    Probes *tables = &second->tables;
    int at = series_of(tables, entry);
    if (at == tables->count && at < SERIES_MAX) {
        bool holds_frames = series_holds_frames(second->entries, entry, as_color);
        tables->series[tables->count].first = entry;
        tables->series[tables->count++].looks = holds_frames ? LOOKS_LIKE_DEPTH : LOOKS_UNKNOWN;
    }
    return at < SERIES_MAX && tables->series[at].looks != LOOKS_UNKNOWN;
}

static bool add_second_choices(Gathering *gathering, const Entries *entries, Entries *images,
                               Error *error)
{
    SecondChoices second = {.gathering = gathering, .entries = entries, .usual = images};
    size_t usual_count = images->count;
    FOR_EACH_ENTRY (entry, entries) {
        if (!is_second_choice(entry))
            continue;
        if (!takes_second_choice(&second, entry))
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
    return !is_second_choice(entry);
}

/* Colour of second choice is ignored beside other colour, unless that is a few strays. */
static void drop_color_copies(Gathering *gathering)
{
    Entries *colors = &gathering->colors;
    size_t copies = 0;
    FOR_EACH_ENTRY (entry, colors)
        copies += is_second_choice(entry);
    if (copies == 0 || copies > 2 * (colors->count - copies))
        return;
    FOR_EACH_ENTRY (entry, colors)
        if (is_second_choice(entry))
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
        if (is_second_choice(entry))
            has_second_choices = true;
        else if (!is_frame_image(entry, in_own_folder, takes_bare && is_bare_depth(entry, images)))
            gather_ignore(gathering, entry,
                          in_own_folder ||
                              (name_has_role(entry->path, AS_SUFFIX, NAMED_UNSUPPORTED_IMAGE) &&
                               !(entry->roles & NAMED_OTHER_IMAGE)));
        else if (!entries_add(images, *entry, error))
            return false;
    }
    return !has_second_choices || add_second_choices(gathering, entries, images, error);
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
    drop_color_copies(gathering);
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
    probe_series(&probes, &images, gathering->choices);
    FOR_EACH_ENTRY (entry, &images) {
        if (name_has_role(entry->path, AS_SUFFIX, NAMED_COLOR) || is_picture(&probes, entry))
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
    if (may_be_depth(entry) && !is_picture(probes, entry) && (says_depth || !any_depth_is_named))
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
    probe_series(&probes, &images, gathering->choices);
    FOR_EACH_ENTRY (entry, &images)
        is_named |= entry->roles & NAMED_DEPTH &&
                    (!probes.has_depth || (may_be_depth(entry) && !is_picture(&probes, entry)));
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
    drop_color_copies(gathering);
    /* A picture from the web may lie in any folder, so it is colour only if it pairs. */
    gathering->color_is_guess |= as_color == USE_UNNAMED_COLOR && gathering->colors.count > 0 &&
                                 is_second_choice(gathering->colors.items);
    return ok;
}

/* Fails with the reason why a table that is called depth cannot be read. */
static bool check_table(const Entry *entry, Error *error)
{
    if (!name_has_role(entry->path, AS_SUFFIX, NAMED_ANY_NUMBERS) ||
        name_image_roles(entry->path) != NAMED_DEPTH || !path_is_file(entry->path))
        return true;
    DecoderScratch scratch = {0};
    Image image = {0};
    EncodedImage encoded = image_in_file(entry->path);
    bool ok = encoded.decode(&encoded, &scratch, &image, error);
    image_free(&image);
    decoder_scratch_free(&scratch);
    return ok;
}

bool gather_check_unread(const char *folder, Error *error)
{
    enum { FILES_MAX = 16 }; /* a chosen limit on how many are opened */
    StringPool names = {0};
    Entries entries = {0};
    bool may_be_recording = entries_read_overview(&entries, folder, &names, &(Error){0}), ok = true;
    FOR_EACH_ENTRY (entry, &entries)
        may_be_recording &=
            !entry->is_folder || name_has_role(entry->path, AS_WHOLE_NAME, ANY_ROLE);
    for (size_t i = 0; may_be_recording && ok && i < MIN(entries.count, FILES_MAX); i++) {
        const Entry *entry = &entries.items[i];
        if (entry->roles & NAMED_DEPTH || !(entry->roles & (NAMED_CAMERA | NAMED_POSE)))
            ok = image_check_is_one_frame(entry->path, may_be_depth(entry), error) &&
                 check_table(entry, error);
    }
    entries_free(&entries);
    pool_free(&names);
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
