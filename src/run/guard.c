#include "run/guard.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/output.h"
#include "base/words.h"
#include "cloud/inspect.h"
#include "frame/dump.h"
#include "image/decode.h"
#include "match/entries.h"
#include "pose/write.h"
#include "view/preview.h"

typedef struct {
    dev_t device;
    ino_t inode;
    char path[];
} Identity;

bool guard_add_input(Guard *guard, const char *path, Error *error)
{
    if (!path)
        return true;
    const char **inputs = array_grow(guard->inputs, guard->input_count, sizeof *inputs, error);
    if (!inputs)
        return false;
    guard->inputs = inputs;
    inputs[guard->input_count++] = path_is_stdio(path) ? "/dev/stdin" : path;
    return true;
}

void guard_forget_inputs(Guard *guard)
{
    size_t kept = guard->forgets ? guard->lasting_count : guard->input_count;
    guard->forgets = true;
    guard->input_count = guard->lasting_count = kept;
    guard->identified_count = guard->identified_count < kept ? guard->identified_count : kept;
    tdestroy(guard->passing_identities, free);
    guard->passing_identities = NULL;
}

static int compare_identities(const void *first, const void *second)
{
    const Identity *a = first, *b = second;
    if (a->device != b->device)
        return a->device > b->device ? 1 : -1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

static bool identify(void **tree, const char *path, bool may_be_folder, Error *error);

static bool identify_calibrations_in(void **tree, const char *folder, Error *error)
{
    StringPool pool = {0};
    Entries all = {0};
    bool ok = entries_read_folder(&all, folder, &pool, error) || error->kind == ERROR_INPUT;
    FOR_EACH_ENTRY (entry, &all)
        if (words_match_suffix(entry->path, "yaml"))
            ok = ok && identify(tree, entry->path, false, error);
    entries_free(&all);
    pool_free(&pool);
    return ok;
}

static bool identify(void **tree, const char *path, bool may_be_folder, Error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true; /* the error is reported when the file is read */
    if (S_ISDIR(status.st_mode))
        return !may_be_folder || identify_calibrations_in(tree, path, error);
    size_t size = strlen(path) + 1;
    Identity *identity = malloc(sizeof *identity + size);
    if (!identity)
        return fail_memory(error);
    *identity = (Identity){status.st_dev, status.st_ino};
    memcpy(identity->path, path, size);
    Identity **stored = tsearch(identity, tree, compare_identities);
    if (stored && *stored != identity) { /* keep the newer path: it is likelier to still exist */
        free(*stored);
        *stored = identity;
    }
    if (!stored)
        free(identity);
    return stored || fail_memory(error);
}

static bool check_inputs(Guard *guard, const char *path, const char *label, const struct stat *old,
                         Error *error)
{
    for (; guard->identified_count < guard->input_count; guard->identified_count++) {
        bool passes = guard->forgets && guard->identified_count >= guard->lasting_count;
        if (!identify(passes ? &guard->passing_identities : &guard->identities,
                      guard->inputs[guard->identified_count], true, error))
            return false;
    }
    const Identity wanted = {old->st_dev, old->st_ino};
    const Identity *const *input = tfind(&wanted, &guard->passing_identities, compare_identities);
    input = input ? input : tfind(&wanted, &guard->identities, compare_identities);
    /* While a list is streamed, a deleted input's inode may be reused, so check the path too. */
    return !input || !path_is_same_file(path, (*input)->path) ||
           fail(error, "%s: the output is also an input (%s); write to another file", label,
                (*input)->path);
}

static bool is_image(const char *path)
{
    static const char *const magics[] = {"\x89PNG", "\xFF\xD8\xFF", "\x93NUMPY", "II*", "II+",
                                         "GIF8",    "RIFF",         "v/1\x01",   "BM"};
    char start[16];
    size_t size = file_peek(path, start, sizeof start);
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if (starts_with(start, magics[i]))
            return true;
    bool is_netpbm =
        start[0] == 'P' && strspn(start + 1, "1234567Ff") == 1 && strspn(start + 2, " \t\r\n#") > 0;
    bool is_tiff = size > 3 && memcmp(start, "MM", 3) == 0;
    return is_netpbm || is_tiff ||
           words_match_suffix(path, "png|jpg|jpeg|tif|tiff|pbm|pgm|ppm|exr|heic|raw|dng");
}

/*
 * True if this may be an earlier preview: it has our tag, or is an 8-bit RGB PNG. A colour or depth
 * word in its name or its folder's marks a camera image, unless it has a preview's size.
 */
static bool may_be_old_preview(const char *path)
{
    if (image_has_our_tag(path))
        return true;
    DecoderScratch scratch = {0};
    Bytes file = {0};
    Image image = {0};
    Error ignored;
    Path folder = path_folder(path);
    bool is_color = file_read(path, IMAGE_FILE_SIZE_MAX, &file, &ignored) &&
                    image_decode(&scratch, bytes_view(&file), path, &image, &ignored) &&
                    image.format == IMAGE_PNG && image.channels == 3 && image.type == SAMPLE_U8;
    bool is_preview_size = image.width == PREVIEW_WIDTH && image.height == PREVIEW_HEIGHT;
    image_free(&image);
    bytes_free(&file);
    decoder_scratch_free(&scratch);
    unsigned words = name_parse(path).words | name_parse(folder.text).words;
    return is_color && (is_preview_size || !(words & (WORD_COLOR | WORD_DEPTH)));
}

/* An earlier dump always has metres.npy, and has rgba.npy whenever it has color.png. */
static bool is_dumped_stage(const char *path)
{
    Error ignored;
    Path folder = path_folder(path), sibling;
    bool is_picture = strcmp(path_name(path), stage_files[STAGE_COLOR]) == 0;
    return path_join(&sibling, folder.text, stage_files[is_picture ? STAGE_RGBA : STAGE_METRES],
                     &ignored) &&
           path_is_file(sibling.text);
}

/* Why a file that is not empty may not be replaced, or NULL. */
static const char *reason_to_keep(const char *path, OutputRole role, bool is_cloud)
{
    if (role == ROLE_STAGE)
        return is_dumped_stage(path) ? NULL
                                     : "it is there already, and is no part of an earlier dump";
    if (role == ROLE_POSES) /* such as a recording's ground truth, which --track does not read */
        return pose_file_is_ours(path) ? NULL
                                       : "it is there already, and --save-poses did not write it";
    if (role == ROLE_PREVIEW)
        return is_cloud ? "it is a cloud, and a preview would replace it"
               : is_image(path) && !may_be_old_preview(path)
                   ? "it is a camera's image, and --preview names the picture to write"
                   : NULL;
    if (is_cloud)
        return NULL;
    return is_image(path)              ? "it is an image, and a cloud would replace it"
           : role == ROLE_LISTED_CLOUD ? "it is no cloud, and a list's third column may replace "
                                         "only a cloud or an empty file"
                                       : NULL;
}

bool guard_check(Guard *guard, const char *path, OutputRole role, Error *error)
{
    const char *label = path_is_stdio(path) ? "standard output" : path;
    path = path_is_stdio(path) ? "/dev/stdout" : path;
    struct stat old;
    if (!path || stat(path, &old) != 0 || !S_ISREG(old.st_mode))
        return true;
    CloudFile file;
    bool is_cloud = cloud_inspect(path, &file);
    /* A PLY or PCD is never an input, so a resumed job need not stat thousands of inputs. */
    bool may_be_input = !is_cloud || file.style.format->is_also_image || file.header_size == 0;
    if (may_be_input && !check_inputs(guard, path, label, &old, error))
        return false;
    const char *why =
        old.st_size && output_replaces_file(path) ? reason_to_keep(path, role, is_cloud) : NULL;
    return !why || fail(error, "%s: %s; write to another file, or remove it first", label, why);
}

bool guard_check_without_inputs(const char *path, OutputRole role, Error *error)
{
    char start[2];
    return guard_check(&(Guard){0}, path, role, error) &&
           (!output_replaces_file(path) || !file_peek(path, start, sizeof start) ||
            cloud_inspect(path, &(CloudFile){0}) || image_has_our_tag(path) ||
            fail(error,
                 "%s: it is there already, and may be part of a recording; write to another file, "
                 "or remove it first",
                 path));
}

void guard_free(Guard *guard)
{
    tdestroy(guard->identities, free);
    tdestroy(guard->passing_identities, free);
    free(guard->inputs);
}
