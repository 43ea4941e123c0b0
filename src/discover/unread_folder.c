#include "discover/unread_folder.h"

#include "discover/probes.h"
#include "match/overview.h"

/* Fails with the reason why a table that is called depth cannot be read. */
static bool check_table(const Entry *entry, Error *error)
{
    if (!name_has_role(entry->path, AS_SUFFIX, NAMED_ANY_NUMBERS) ||
        name_image_roles(entry->path) != NAMED_DEPTH || !path_is_file(entry->path))
        return true;
    Image image = {0};
    bool ok = image_read_file(entry->path, &image, error);
    image_free(&image);
    return ok;
}

bool unread_folder_check(const char *folder, Error *error)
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
            ok = image_check_is_one_frame(entry->path, entry_may_be_depth(entry), error) &&
                 check_table(entry, error);
    }
    entries_free(&entries);
    pool_free(&names);
    return ok;
}
