#include "guard/guard.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/file.h"
#include "base/output.h"
#include "cloud/inspect.h"
#include "cloud/npy.h"
#include "frame/dump.h"
#include "image/image.h"
#include "match/entries.h"
#include "pose/write.h"
#include "text/words.h"

typedef struct {
    dev_t device;
    ino_t inode;
    char path[];
} Identity;

bool guard_add_input(Guard *guard, const char *path, Error *error)
{
    if (!path)
        return true;
    return ARRAY_APPEND(guard->inputs, guard->input_count, error,
                        path_is_stdio(path) ? "/dev/stdin" : path);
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

/* An earlier dump always has metres.npy. Its arrays hold float32, and its picture has our tag. */
static bool is_dumped_stage(const char *path)
{
    Path real, first;
    struct stat status;
    if (!realpath(path, real.text) || strcmp(path_name(real.text), path_name(path)) != 0)
        return false;
    if (strcmp(path_name(path), stage_files[STAGE_COLOR]) == 0)
        return image_is_ours(path);
    return path_join(&first, path_folder(real.text).text, stage_files[STAGE_METRES], &(Error){0}) &&
           stat(first.text, &status) == 0 &&
           (status.st_size == 0 || npy_is_array_like_ours(first.text)) &&
           npy_is_array_like_ours(path);
}

static bool is_own_kind(const char *path, OutputRole role, bool is_cloud)
{
    switch (role) {
    case ROLE_PREVIEW:
        return image_is_ours(path);
    case ROLE_POSES:
        return pose_file_is_ours(path);
    case ROLE_STAGE:
        return is_dumped_stage(path);
    case ROLE_TEXTURE:
    case ROLE_MATERIAL:
        return side_file_is_ours(path, role == ROLE_TEXTURE ? SIDE_IMAGE : SIDE_MATERIAL);
    default:
        return is_cloud;
    }
}

bool guard_check(Guard *guard, const char *path, OutputRole role, Error *error)
{
    static const char *const kinds[] = {
        [ROLE_CLOUD] = "cloud or mesh",           [ROLE_DERIVED] = "cloud or mesh",
        [ROLE_PREVIEW] = "earlier preview",       [ROLE_POSES] = "file that --save-poses wrote",
        [ROLE_STAGE] = "part of an earlier dump", [ROLE_TEXTURE] = "earlier texture",
        [ROLE_MATERIAL] = "earlier material"};
    const char *label = path_is_stdio(path) ? "standard output" : path;
    path = path_is_stdio(path) ? "/dev/stdout" : path;
    struct stat old;
    if (!path || stat(path, &old) != 0 || !S_ISREG(old.st_mode))
        return true;
    CloudFile file;
    bool is_cloud = cloud_inspect(path, &file);
    /* A PLY or PCD is no frame's input, so a resumed job need not stat thousands of inputs. */
    bool may_be_input = role != ROLE_CLOUD || !is_cloud || file.style.format->is_also_image ||
                        file.header_size == 0;
    if (may_be_input && !check_inputs(guard, path, label, &old, error))
        return false;
    if (role == ROLE_DERIVED && is_cloud && file.style.format == &ply_format &&
        !file.provenance.is_derived && output_replaces_file(path))
        return fail(error,
                    "%s: it is there already, and was not made from a saved file; write to another "
                    "file, or remove it first",
                    label);
    return old.st_size == 0 || !output_replaces_file(path) || is_own_kind(path, role, is_cloud) ||
           fail(error,
                "%s: it is there already, and is no %s; write to another file, or remove it first",
                label, kinds[role]);
}

bool guard_check_cloud(Guard *guard, const char *path, const CloudStyle *style, OutputRole role,
                       Error *error)
{
    bool ok = guard_check(guard, path, role, error);
    for (SideFile kind = 0; ok && path && kind < style_side_files(style); kind++) {
        Path side;
        ok =
            side_file_path(&side, path, kind, error) &&
            guard_check(guard, side.text, kind == SIDE_IMAGE ? ROLE_TEXTURE : ROLE_MATERIAL, error);
    }
    return ok;
}

void guard_free(Guard *guard)
{
    tdestroy(guard->identities, free);
    tdestroy(guard->passing_identities, free);
    free(guard->inputs);
}
