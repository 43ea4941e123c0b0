#include "discover/camera_files.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "array/npy.h"
#include "base/cursor.h"
#include "base/path.h"
#include "camera/load.h"
#include "camera/rgbd_camera.h"
#include "discover/peek.h"
#include "match/overview.h"

#define USUAL_SUFFIXES "json|yaml|yml|txt|csv"
#define SETTINGS_SUFFIXES USUAL_SUFFIXES "|xml|ini|conf|cfg|toml|intr|cal|calib"
#define BINARY_SUFFIXES "npy|npz|mat|pkl|pickle|pckl|p|joblib|h5|hdf5"
#define OTHER_SUFFIXES "py|sh|md"

/*
 * Chosen limits, since a folder may hold thousands of files. A miss is an opened file that holds no
 * camera. A few misses rule out a numbered series (log1.txt, log2.txt, ...). MISSES_MAX ends the
 * search, except for unnumbered files named as calibrations. A file longer than a Peek is parsed
 * only if its name or its start suggests a camera.
 */
enum { MISSES_PER_SERIES = 3, MISSES_MAX = 256 };

typedef struct {
    CameraFiles *files;
    StringPool *pool;
    uint64_t missed[MISSES_MAX]; /* the series of each miss */
    size_t misses;
} Search;

static bool has_only_filler_words(const char *path)
{
    Name name = name_parse(path);
    for (char *rest = name.key, *word; (word = strsep(&rest, " "));)
        if (word[strspn(word, "0123456789")] && !roles_of(word, IN_CAMERA_NAME, NAMED_FILLER))
            return false;
    return true;
}

static bool may_hold_camera(const Entry *entry, NameRule rule)
{
    const char *path = entry->path;
    if (entry->is_folder || words_match_suffix(path, OTHER_SUFFIXES) ||
        (entry->roles & NAMED_POSE && !words_match_suffix(path, "csv|npz")))
        return false;
    if (rule == NAMES_OF_NO_OTHER_DEVICE)
        return !name_has_role(path, AS_FRAGMENT, NAMED_OTHER_DEVICE);
    if (name_has_role(path, AS_HINT, NAMED_OTHER_DEVICE))
        return false;
    bool says_camera = entry->roles & (NAMED_CAMERA | NAMED_EXTRINSICS) ||
                       name_has_role(path, AS_FRAGMENT, NAMED_CAMERA) ||
                       words_match(path_stem(path_name(path)).text, "K");
    return name_has_role(path, AS_FRAGMENT, NAMED_DEPTH_DEVICE) ||
           (says_camera && (rule == NAMES_OF_ANY_CAMERA || has_only_filler_words(path)));
}

static bool is_worth_opening(const Search *search, uint64_t series)
{
    size_t alike = 0;
    for (size_t i = 0; i < search->misses; i++)
        alike += search->missed[i] == series;
    return alike < MISSES_PER_SERIES && search->misses < MISSES_MAX;
}

static void add_miss(Search *search, const Entry *entry)
{
    if (search->misses < MISSES_MAX)
        search->missed[search->misses++] = entry->series;
}

static bool is_our_log(const char *text)
{
    return starts_with(text, "rgbd2ply: ") || strstr(text, "\nrgbd2ply: ");
}

uint64_t camera_files_hash(const Calibration *calibration)
{
    return rgbd_camera_hash(calibration, &(CameraChoices){0}, true);
}

static void add_camera_file(CameraFile *best, CameraFile next)
{
    /* A field of view is often a data sheet's, so it yields to a calibration of equal rank. */
    if (best->path && next.is_named == best->is_named && next.is_by_angle != best->is_by_angle) {
        *best = best->is_by_angle ? next : *best;
    } else if (!best->path || (next.is_named && !best->is_named)) {
        next.lower_ranked = best->path && best->hash != next.hash ? best->path : best->conflicting;
        *best = next;
    } else if (next.hash != best->hash) {
        const char **rival =
            next.is_named == best->is_named ? &best->conflicting : &best->lower_ranked;
        *rival = next.path;
    }
}

static void add_unreadable(CameraFiles *files, CameraFile file, int purpose, const Error *cause)
{
    if (file.is_named && files->unreadable_is_named)
        files->other_unreadable = file.path;
    if (files->unreadable && (files->unreadable_is_named || !file.is_named))
        return;
    files->unreadable = file.path;
    files->unreadable_is_named = file.is_named;
    files->unreadable_purpose = purpose;
    files->cause = *cause;
}

static bool is_called(const char *path, unsigned roles)
{
    return name_has_role(path, AS_FRAGMENT, roles) || name_has_role(path, AS_WHOLE_NAME, roles);
}

/* The numbers of a small array, or those in a text. Returns their count. */
static size_t numbers_in(ByteView file, double numbers[CAMERA_NUMBERS_MAX])
{
    size_t count = 0;
    NpyArray array;
    if (npy_parse(file, "", &array, &(Error){0}) && array.count <= CAMERA_NUMBERS_MAX)
        for (; count < array.count; count++)
            numbers[count] = npy_number(&array, count);
    char *end = (char *)file.data;
    while (!view_starts_with(file, NPY_MAGIC) && count < CAMERA_NUMBERS_MAX) {
        end += strcspn(end, "0123456789");
        if (!*end)
            break;
        bool is_in_word = end > (char *)file.data && isalpha((unsigned char)end[-1]); /* "k1" */
        numbers[count] = strtod(end, &end);
        count += !is_in_word;
    }
    return count;
}

/* Notes a file that states a lens or a unit that would change the points. `file` ends in a NUL. */
static void examine_fragment(CameraFiles *files, const char *path, ByteView file, bool is_settings)
{
    double numbers[CAMERA_NUMBERS_MAX];
    const char *text = (const char *)file.data, *key = NULL;
    if (is_settings && strchr(text, '_')) {
        key = strcasestr(text, "depth_scale");
        key = key ? key : strcasestr(text, "depth_unit");
    }
    if (is_called(path, NAMED_LENS)) {
        for (size_t i = numbers_in(file, numbers); i-- > 0;)
            files->lens_file = numbers[i] != 0 ? path : files->lens_file;
    } else if (is_called(path, NAMED_DEPTH_UNIT) || key) {
        bool is_whole = !key || is_called(path, NAMED_DEPTH_UNIT);
        size_t count = numbers_in(is_whole ? file : view_of_text(key), numbers);
        double stated = count ? numbers[0] : 1, per_metre = stated < 1 ? 1 / stated : stated;
        if (fabs(per_metre - 1000) <= 0.5 || per_metre == 1)
            return;
        files->scale_file = path;
        /* A number nearer to 1 may be BOP's, which gives millimetres. */
        if (files->depth_scale == 0 && per_metre >= 100 && isfinite(per_metre))
            files->depth_scale = per_metre;
    }
}

static bool has_camera_word(const Entry *entry)
{
    return entry->roles & NAMED_CAMERA || name_has_role(entry->path, AS_WHOLE_NAME, NAMED_CAMERA);
}

/* A fisheye fails to load but still counts, so that it is an error if it is chosen. */
static bool holds_camera(const Entry *entry, const char *path, Calibration *calibration,
                         Error *cause)
{
    if (!calibration_load(path, calibration, &(Notes){0}, cause) && !calibration->is_fisheye)
        return false;
    return has_camera_word(entry) || !calibration->is_doubtful ||
           fail(cause,
                "%s: only its numbers suggest that it holds the camera; if it does, name it with "
                "--camera",
                path);
}

/* Records the file as a camera, a lens or unit, an unreadable calibration, or just a miss. */
static void examine_contents(Search *search, const Entry *entry, CameraFile file)
{
    CameraFiles *files = search->files;
    const char *path = file.path;
    Peek peek;
    peek_at(&peek, path);
    ByteView start = {.data = (const uint8_t *)peek.start, .size = peek.size};
    bool is_log = is_our_log(peek.start);
    bool is_settings = words_match_suffix(path, SETTINGS_SUFFIXES) && !is_log;
    bool is_called_so = has_camera_word(entry) || name_has_role(path, AS_FRAGMENT, NAMED_CAMERA);
    bool is_binary = words_match_suffix(path, BINARY_SUFFIXES);
    bool is_meant = file.is_named || (is_called_so && (is_settings || is_binary));
    bool has_key = (is_settings || peek.is_archive) && peek.has_camera_key;
    bool is_worth_parsing = !is_log && (is_meant || has_key || peek.is_whole);
    file.is_pose_table = peek.is_pose_table;
    bool holds_poses = peek.is_pose_table || entry->roles & NAMED_POSE;
    if (peek.is_pose_table || (holds_poses && peek.is_archive && peek.has_camera_key))
        files->last_resort = file;
    if (peek.is_image || holds_poses) {
        add_miss(search, entry);
        return;
    }
    int purpose = entry->roles & NAMED_COLOR ? FOR_COLOR : FOR_DEPTH;
    Calibration calibration = {0};
    Error cause = {0};
    if (entry_check_link(entry, &cause) && is_worth_parsing &&
        holds_camera(entry, path, &calibration, &cause)) {
        file.hash = calibration.is_fisheye ? 0 : camera_files_hash(&calibration);
        if (files->depth_scale == 0 && calibration.scale_origin != SCALE_ASSUMED)
            files->depth_scale = calibration.depth_scale;
        if (calibration.is_fisheye || calibration.is_by_angle)
            examine_fragment(files, path, start, true);
        file.is_by_angle = calibration.is_by_angle;
        bool is_last_resort = file.is_by_angle && !file.is_named;
        add_camera_file(is_last_resort ? &files->last_resort : &files->found[purpose], file);
        return;
    }
    examine_fragment(files, path, start, is_settings);
    add_miss(search, entry);
    if (is_called(path, NAMED_LENS | NAMED_DEPTH_UNIT))
        return;
    bool may_be_meant = entry->is_dangling ? words_match_suffix(path, "json|yaml|yml|xml")
                                           : has_key && calibration.spells_camera;
    if (is_meant || may_be_meant)
        add_unreadable(files, file, purpose, &cause);
    files->has_broken_camera |=
        file.is_named && (has_key || calibration.spells_camera || entry->is_dangling);
}

static bool examine_file(Search *search, const Entry *entry, Error *error)
{
    const char *path = entry->path, *name = path_name(path);
    bool has_usual_suffix = words_match_suffix(path, USUAL_SUFFIXES);
    bool is_extrinsics = entry->roles & NAMED_EXTRINSICS, is_numbered = entry->number_count > 0;
    CameraFile file = {.is_named = has_usual_suffix && (has_camera_word(entry) || is_extrinsics)};
    if ((is_extrinsics && (is_numbered || !has_usual_suffix || entry->roles & NAMED_POSE)) ||
        (words_match_suffix(path, "npy") && !has_camera_word(entry) &&
         !is_called(path, NAMED_LENS | NAMED_DEPTH_UNIT)) ||
        ((!file.is_named || is_numbered) && !is_worth_opening(search, entry->series)) ||
        !(entry->is_dangling || path_is_file(path)))
        return true;
    /* Keep the "./" on a name such as "tum" or "-", which would mean a preset or stdin. */
    bool is_here =
        name == path + 2 && starts_with(path, "./") && !preset_named(name) && !path_is_stdio(name);
    file.path = pool_format(search->pool, error, "%s", is_here ? name : path);
    if (!file.path)
        return false;
    if (is_extrinsics) {
        file.hash = name_parse(path).pattern + entry->roles;
        add_camera_file(&search->files->found[FOR_EXTRINSICS], file);
    } else {
        examine_contents(search, entry, file);
    }
    return true;
}

static int compare_paths(const void *first, const void *second)
{
    return strverscmp(((const Entry *)first)->path, ((const Entry *)second)->path);
}

bool camera_files_find(CameraFiles *files, const char *folder, const Entries *overview,
                       NameRule rule, StringPool *pool, Error *error)
{
    *files = (CameraFiles){0};
    Search search = {.files = files, .pool = pool};
    StringPool names = {0};
    Entries listed = {0}, entries = {0};
    bool ok = overview || entries_read_file_overview(&listed, folder, &names, error);
    FOR_EACH_ENTRY (entry, overview ? overview : &listed)
        if (may_hold_camera(entry, rule))
            ok = ok && entries_add(&entries, *entry, error);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof(Entry), compare_paths);
    FOR_EACH_ENTRY (entry, &entries)
        ok = ok && examine_file(&search, entry, error);
    entries_free(&entries);
    entries_free(&listed);
    pool_free(&names);
    return ok;
}

const CameraFile *camera_files_best(const CameraFiles *files)
{
    const CameraFile *depth = &files->found[FOR_DEPTH], *color = &files->found[FOR_COLOR];
    if (color->path && (!depth->path || (color->is_named && !depth->is_named)))
        return color;
    return depth->path ? depth : NULL;
}
