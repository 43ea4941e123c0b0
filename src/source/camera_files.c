#include "source/camera_files.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "camera/load.h"
#include "camera/rig.h"

#define NAMED_SUFFIXES "json|yaml|yml|txt|csv"
#define SETTINGS_SUFFIXES NAMED_SUFFIXES "|xml|ini|conf|cfg|toml|intr|cal|calib"
#define OTHER_SUFFIXES "png|jpg|jpeg|pbm|pgm|ppm|pnm|tif|tiff|exr|bmp|ply|pcd|raw|bin|py|sh|md"

/*
 * Chosen limits, since a folder may hold thousands of files. A miss is an opened file that holds no
 * camera. A few misses rule out a numbered series (log1.txt, log2.txt, ...). MISSES_MAX ends the
 * search, except for unnumbered files named as calibrations. A file longer than PEEK_SIZE is parsed
 * only if its name or its start suggests a camera.
 */
enum { MISSES_PER_SERIES = 3, MISSES_MAX = 256, PEEK_SIZE = 1 << 14 };

typedef struct {
    CameraFiles *files;
    StringPool *pool;
    uint64_t missed[MISSES_MAX]; /* the series of each miss */
    size_t misses;
} Search;

static int may_hold_camera(const struct dirent *item)
{
    return item->d_name[0] != '.' && item->d_type != DT_DIR &&
           !words_match_suffix(item->d_name, OTHER_SUFFIXES) &&
           !words_contain(item->d_name, ".pose.|_pose.");
}

static bool is_worth_opening(const Search *search, uint64_t series)
{
    size_t alike = 0;
    for (size_t i = 0; i < search->misses; i++)
        alike += search->missed[i] == series;
    return alike < MISSES_PER_SERIES && search->misses < MISSES_MAX;
}

/* True if a usual camera key has a number soon after it, unless in our own messages. */
static bool has_camera_key(const char *text)
{
    /* Characters. Chosen to span a line of titles, but not a paragraph of prose. */
    enum { KEY_TO_NUMBER_MAX = 160 };
    static const char *const keys[] = {"fx",           "fl_x",
                                       "focal",        "intrinsic",
                                       "cam_K",        "camera_matrix",
                                       "cameramatrix", "ModelParameters",
                                       "\"K\"",        "K:",
                                       "camera_angle"};
    for (size_t i = 0; i < COUNT_OF(keys) && !strstr(text, "rgbd2ply"); i++) {
        for (const char *at = text; (at = strcasestr(at, keys[i])); at++) {
            const char *after = at + strlen(keys[i]);
            size_t gap = strcspn(after, "0123456789");
            /* "fx" and "K:" are short enough to occur inside other words, so must stand alone. */
            bool is_word =
                strlen(keys[i]) > 2 || ((at == text || !isalnum((unsigned char)at[-1])) &&
                                        !isalnum((unsigned char)*after));
            if (is_word && after[gap] && gap < KEY_TO_NUMBER_MAX)
                return true;
        }
    }
    return false;
}

uint64_t camera_files_hash(const Calibration *calibration)
{
    return rig_hash(calibration, &(CameraChoices){0}, true);
}

static void add_camera_file(CameraFile *best, CameraFile next)
{
    if (!best->path || (next.is_named && !best->is_named)) {
        next.lower_ranked = best->path && best->hash != next.hash ? best->path : best->conflicting;
        *best = next;
    } else if (next.hash != best->hash) {
        *(next.is_named == best->is_named ? &best->conflicting : &best->lower_ranked) = next.path;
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

static bool is_called_lens_or_scale(const char *path)
{
    return words_contain(path_name(path),
                         "distort|dist_coef|distcoef|depth_scale|depthscale|depth_unit") ||
           words_match(path_name(path), "dist.npy|dist.txt|D.npy|D.txt|scale.txt");
}

static bool examine_file(Search *search, const char *path, Error *error)
{
    Name name = name_parse(path);
    bool has_word = name.words & WORD_CAMERA || words_match(path_name(path), "K.txt|K.npy");
    bool has_usual_suffix = words_match_suffix(path, NAMED_SUFFIXES);
    bool is_extrinsics = name.words & WORD_EXTRINSICS;
    CameraFile file = {.is_named = has_usual_suffix && (has_word || is_extrinsics)};
    if (name.words & WORD_POSE || (is_extrinsics && (name.number_count > 0 || !has_usual_suffix)) ||
        (words_match_suffix(path, "npy") && !has_word && !is_called_lens_or_scale(path)) ||
        ((!file.is_named || name.number_count > 0) && !is_worth_opening(search, name.series)) ||
        !path_is_file(path))
        return true;
    if (!(file.path = pool_format(search->pool, error, "%s", path)))
        return false;
    if (is_extrinsics) {
        file.hash = name.pattern + name.words;
        add_camera_file(&search->files->found[FOR_EXTRINSICS], file);
        return true;
    }

    char start[PEEK_SIZE];
    bool is_short = file_peek(path, start, sizeof start) < sizeof start - 1;
    bool is_settings = words_match_suffix(path, SETTINGS_SUFFIXES);
    bool is_candidate = file.is_named || calibration_unsupported_format(path) ||
                        words_match_suffix(path, "npy") ||
                        (is_settings && words_contain(path_name(path), "camera|calib|intrinsic")) ||
                        (is_settings && has_camera_key(start));
    int purpose = name.words & WORD_COLOR ? FOR_COLOR : FOR_DEPTH;
    Calibration calibration = {0};
    Error cause = {0};
    /* A fisheye fails to load but still counts, so that it is an error if it is chosen. */
    if ((is_candidate || is_short) &&
        (calibration_load(path, &calibration, &(Notes){0}, &cause) || calibration.is_fisheye) &&
        (has_word || !calibration.is_doubtful ||
         fail(&cause, "%s: only its numbers suggest that; if it does, name it with --camera",
              path))) {
        file.hash = calibration.is_fisheye ? 0 : camera_files_hash(&calibration);
        add_camera_file(&search->files->found[purpose], file);
        return true;
    }
    if (is_settings && words_contain(start, "depth_scale|depth_unit") && !strstr(start, "rgbd2ply"))
        search->files->mentions_scale = file.path;
    if (is_called_lens_or_scale(path))
        search->files->lens_or_scale_file = file.path;
    else if (is_candidate)
        add_unreadable(search->files, file, purpose, &cause);
    if (search->misses < MISSES_MAX)
        search->missed[search->misses++] = name.series;
    return true;
}

bool camera_files_find(CameraFiles *files, const char *folder, bool first_is_enough,
                       StringPool *pool, Error *error)
{
    *files = (CameraFiles){0};
    Search search = {files, pool};
    struct dirent **items = NULL;
    int count = scandir(folder, &items, may_hold_camera, versionsort);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        Path path;
        /* Keep the "./" on a name such as "tum" or "-", which would mean a preset or stdin. */
        const char *name = items[i]->d_name;
        bool is_here = strcmp(folder, ".") == 0 && !preset_named(name) && !path_is_stdio(name);
        if (!(first_is_enough && camera_files_best(files)))
            ok = ok && path_join(&path, is_here ? "" : folder, name, error) &&
                 examine_file(&search, path.text, error);
        free(items[i]);
    }
    free(items);
    return ok;
}

const CameraFile *camera_files_best(const CameraFiles *files)
{
    const CameraFile *depth = &files->found[FOR_DEPTH], *color = &files->found[FOR_COLOR];
    return color->path && (!depth->path || (color->is_named && !depth->is_named)) ? color
           : depth->path                                                          ? depth
                                                                                  : NULL;
}

bool camera_files_warn_of_unreadable(const CameraFiles *files, bool is_above, Notes *notes)
{
    bool should_warn =
        files->unreadable && (!is_above || name_parse(files->unreadable).words & WORD_CAMERA);
    if (should_warn)
        notes_add(notes, NOTE_WARNING_ONCE, "%s may hold the camera, but is not used: %s",
                  files->unreadable, files->cause.message);
    return should_warn;
}
