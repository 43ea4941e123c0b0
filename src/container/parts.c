#include "container/parts.h"

#include <ctype.h>
#include <dirent.h>
#include <string.h>

#include "base/document.h"
#include "base/path.h"

/* Room for the topics of thousands of files. */
#define METADATA_SIZE_MAX (16 * MEBIBYTE)

/* ROS 2 can compress each finished file, and adds this suffix. */
static bool is_part(const char *name, const char *suffixes)
{
    return *name != '.' && (words_match_suffix(name, suffixes) || words_match_suffix(name, "zstd"));
}

bool parts_are_in(const char *folder, const char *suffixes)
{
    DIR *listing = opendir(folder);
    const struct dirent *item = NULL;
    while (listing && (item = readdir(listing)) && !is_part(item->d_name, suffixes))
        continue;
    bool is_found = item != NULL;
    if (listing)
        closedir(listing);
    return is_found;
}

/* Old versions put the folder's own name before each file's. Unreadable metadata lists nothing. */
static bool read_metadata(Entries *parts, const char *folder, const char *path, StringPool *strings,
                          Error *error)
{
    Text text;
    Node root = {0};
    bool ok =
        (text_load(&text, path, METADATA_SIZE_MAX, error) && document_parse(&text, &root, error)) ||
        error->kind == ERROR_INPUT;
    Node files =
        node_member(node_member(root, "rosbag2_bagfile_information"), "relative_file_paths");
    for (size_t i = 0; ok && i < json_array_size(files.value); i++) {
        Entry entry;
        ok = entry_make(&entry, folder, path_name(node_string(node_element(files, i))), strings,
                        error) &&
             entries_add(parts, entry, error);
    }
    json_decref(root.value);
    text_free(&text);
    return ok;
}

/* The length of NAME in NAME_12.mcap. */
static size_t stem_length(const char *path)
{
    size_t end = (size_t)(path_suffix(path) - path), at = end;
    while (at > 0 && isdigit((unsigned char)path[at - 1]))
        at--;
    return at > 0 && at < end && path[at - 1] == '_' ? at - 1 : strlen(path);
}

static bool are_parts_of_one(const char *first, const char *other)
{
    size_t length = stem_length(first);
    return length == stem_length(other) && strncmp(first, other, length) == 0 &&
           strcmp(path_suffix(first), path_suffix(other)) == 0 &&
           words_match_suffix(first, "mcap|db3|zstd");
}

bool parts_find(Entries *parts, const char *folder, const char *suffixes, StringPool *strings,
                Error *error)
{
    Entries all = {0};
    bool ok = entries_read_folder(&all, folder, strings, error);
    const Entry *metadata = entries_find(&all, "metadata.yaml");
    ok = ok && (!metadata || read_metadata(parts, folder, metadata->path, strings, error));
    bool is_listed = parts->count > 0;
    FOR_EACH_ENTRY (entry, &all) {
        if (!ok || is_listed || entry->is_folder || !is_part(path_name(entry->path), suffixes))
            continue;
        ok = parts->count == 0 || are_parts_of_one(parts->items->path, entry->path) ||
             fail(error, "%s: it holds several recordings, such as %s and %s; name one", folder,
                  parts->items->path, entry->path);
        ok = ok && entries_add(parts, *entry, error);
    }
    entries_free(&all);
    return ok;
}
