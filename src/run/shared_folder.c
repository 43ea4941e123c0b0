#include "run/shared_folder.h"

#include "cloud/inspect.h"
#include "match/names.h"

/* So many old clouds are compared with their frames. A few may differ, as images get mended. */
enum { COMPARED_MAX = 9 };

/* Counts the files that are named as this one is, apart from their numbers. */
static bool count_series(const char *folder, const char *example, size_t *count, Error *error)
{
    StringPool strings = {0};
    Entries all = {0};
    uint64_t series = name_parse(example).series;
    bool ok = entries_read_folder(&all, folder, &strings, error);
    FOR_EACH_ENTRY (entry, &all)
        *count += entry->series == series;
    entries_free(&all);
    pool_free(&strings);
    return ok;
}

/* True if most of the old clouds that have these frames' names came from other depth images. */
static bool holds_other_recording(const Recording *recording, size_t existing)
{
    size_t seen = 0, step = existing / COMPARED_MAX + 1, compared = 0, different = 0;
    FOR_EACH_FRAME (frame, recording) {
        CloudFile file;
        uint32_t checksum;
        if (!frame->output || !path_is_file(frame->output) || seen++ % step != 0 ||
            !cloud_inspect(frame->output, &file) || !file.provenance.depth ||
            !frame->depth.read_checksum(&frame->depth, &checksum))
            continue;
        compared++;
        different += checksum != file.provenance.depth;
    }
    return 2 * different > compared;
}

bool shared_folder_check(const char *folder, const Source *source, Error *error)
{
    const Recording *recording = &source->recording;
    const char *example = NULL;
    size_t existing = 0, replaced = 0, alike = 0;
    for (size_t i = 0; i < recording->count && (i > 0 || path_is_folder(folder)); i++) {
        const char *output = recording->frames[i].output;
        bool exists = output && path_is_file(output);
        existing += exists;
        if (exists && source_chooses(source, i) && replaced++ == 0)
            example = output;
    }
    if (!example || !holds_other_recording(recording, existing))
        return true;
    if (!count_series(folder, example, &alike, error))
        return false;
    return (alike <= replaced && existing == replaced) ||
           fail(error,
                "%s holds clouds of another recording, and this one would replace only some, such "
                "as %s; name another folder, or empty that one",
                folder, path_name(example));
}
