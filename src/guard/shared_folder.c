#include "guard/shared_folder.h"

#include <string.h>

#include "cloud/inspect.h"
#include "match/names.h"

/* At most this many old clouds are compared with their frames, and the majority decides. */
enum { COMPARED_MAX = 9 };

/* Counts the files named like `example` apart from their numbers, or if it has none, its suffix. */
static bool count_series(const char *folder, const char *example, size_t *count, Error *error)
{
    StringPool strings = {0};
    Entries all = {0};
    Name name = name_parse(example);
    bool ok = entries_read_folder(&all, folder, &strings, error);
    FOR_EACH_ENTRY (entry, &all)
        *count += name.number_count ? entry->series == name.series
                                    : !entry->number_count && strcmp(path_suffix(entry->path),
                                                                     path_suffix(example)) == 0;
    entries_free(&all);
    pool_free(&strings);
    return ok;
}

typedef enum { ORIGIN_UNTOLD, ORIGIN_SAME, ORIGIN_OTHER } Origin;

/* Whether most of the old clouds that have these frames' names came from these depth images. */
static Origin find_origin(const FrameInfo *frames, size_t count, size_t existing)
{
    size_t seen = 0, step = existing / COMPARED_MAX + 1, compared = 0, different = 0;
    for (const FrameInfo *frame = frames; frame < frames + count; frame++) {
        CloudFile file;
        uint32_t checksum;
        if (!frame->output || !path_is_file(frame->output) || seen++ % step != 0 ||
            !cloud_inspect(frame->output, &file) || !file.provenance.depth ||
            !frame->depth.read_checksum(&frame->depth, &checksum))
            continue;
        compared++;
        different += checksum != file.provenance.depth;
    }
    return compared == 0 ? ORIGIN_UNTOLD : 2 * different > compared ? ORIGIN_OTHER : ORIGIN_SAME;
}

bool shared_folder_check(const char *folder, const FrameInfo *frames, size_t count,
                         const FrameSelection *chosen, Error *error)
{
    const char *example = NULL;
    size_t existing = 0, replaced = 0, alike = 0;
    for (size_t i = 0; i < count && (i > 0 || path_is_folder(folder)); i++) {
        const char *output = frames[i].output;
        bool exists = output && path_is_file(output);
        existing += exists;
        if (exists && selection_has(chosen, i) && replaced++ == 0)
            example = output;
    }
    Origin origin = example ? find_origin(frames, count, existing) : ORIGIN_SAME;
    if (origin == ORIGIN_SAME)
        return true;
    if (!count_series(folder, example, &alike, error))
        return false;
    /* Clouds without provenance are taken for another recording's if they outnumber the frames. */
    return (alike <= existing && (existing == replaced || origin == ORIGIN_UNTOLD)) ||
           fail(error,
                "%s holds clouds of another recording, and this one would replace only some, such "
                "as %s; name another folder, or empty that one",
                folder, path_name(example));
}
