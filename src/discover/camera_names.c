#include "discover/camera_names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/path.h"
#include "discover/subfolders.h"

typedef struct {
    char text[2 * NAME_MAX + 3];
} Spaced;

static bool starts_word(unsigned char before, unsigned char letter)
{
    return !isdigit(before) != !isdigit(letter) || (islower(before) && isupper(letter));
}

/* The words in lower case, each between spaces: "frontDepth_2" becomes " front depth 2 ". */
static Spaced space_words(const char *name, size_t length)
{
    Spaced spaced = {" "};
    char *end = spaced.text + 1;
    for (size_t i = 0; i < length && i < NAME_MAX; i++) {
        unsigned char letter = (unsigned char)name[i];
        bool is_in_word = isalnum(letter) || letter > 127;
        if (end[-1] != ' ' && (!is_in_word || starts_word((unsigned char)name[i - 1], letter)))
            *end++ = ' ';
        if (is_in_word)
            *end++ = (char)tolower(letter);
    }
    *end = end[-1] == ' ' ? '\0' : ' ';
    return spaced;
}

/* The camera that the entry is named after, of no length for none. left_wrist wins over left. */
static Word owner_of(const Entry *entry, const char *names)
{
    const char *name = path_name(entry->path);
    Spaced spaced = space_words(name, strlen(name));
    Word owner = {0};
    for (Word camera; words_next(&names, &camera);)
        if (camera.length > owner.length &&
            strstr(spaced.text, space_words(camera.start, camera.length).text))
            owner = camera;
    return owner;
}

/* What stands before the word "depth" in a folder's name, or else after it. */
static Word camera_in(const char *name)
{
    static const char separators[] = " _-.";
    const char *depth = strcasestr(name, "depth");
    if (!depth || strchr(name, '|'))
        return (Word){0};
    Word camera = {name, (size_t)(depth - name)};
    while (camera.length > 0 && strchr(separators, name[camera.length - 1]))
        camera.length--;
    const char *after = depth + strlen("depth");
    after += strspn(after, separators);
    return camera.length ? camera : (Word){after, strlen(after)};
}

/* True if the camera has a folder of colour, or for NULL if there is any. */
static bool has_color(const Entries *entries, const char *names, const Word *camera)
{
    FOR_EACH_ENTRY (entry, entries)
        if (entry->is_folder && subfolder_is_called_color(entry) &&
            !subfolder_is_called_depth(entry->path) &&
            (!camera || owner_of(entry, names).start == camera->start))
            return true;
    return false;
}

/* False if the name is empty or the list is full. */
static bool add_name(Path *list, Word camera)
{
    Path own;
    size_t used = strlen(list->text);
    if (camera.length == 0 || used + camera.length + 2 > sizeof list->text)
        return false;
    sprintf(own.text, "%.*s", (int)camera.length, camera.start);
    if (!words_match(own.text, list->text))
        sprintf(list->text + used, "%s%.*s", used ? "|" : "", (int)camera.length, camera.start);
    return true;
}

/* A rig may keep a subfolder for each camera in depth/, and the same in rgb/. */
static Path list_subfolders(const Entry *depth)
{
    Path list = {""};
    Entries inner = {0};
    StringPool strings = {0};
    bool ok = entries_read_folder(&inner, depth->path, &strings, &(Error){0});
    FOR_EACH_ENTRY (entry, &inner) {
        const char *name = path_name(entry->path);
        ok = ok &&
             (entry->is_folder ? !strchr(name, '|') && add_name(&list, (Word){name, strlen(name)})
                               : !entry_is_image(entry));
    }
    entries_free(&inner);
    pool_free(&strings);
    return ok ? list : (Path){""};
}

static Path list_prefixes(const Entries *entries, bool is_rig)
{
    Path list = {""};
    FOR_EACH_ENTRY (entry, entries)
        if (entry->is_folder && subfolder_is_called_depth(entry->path) &&
            !subfolder_is_of_other_kind(entry) &&
            !add_name(&list, camera_in(path_name(entry->path))))
            return (Path){""};
    bool needs_color = !is_rig || has_color(entries, list.text, NULL);
    const char *rest = list.text;
    for (Word camera; needs_color && words_next(&rest, &camera);)
        if (!has_color(entries, list.text, &camera))
            return (Path){""};
    return list;
}

bool camera_names_find(const Entries *entries, bool is_rig, StringPool *strings, const char **names,
                       Error *error)
{
    const Entry *depth = entries_find_role(entries, NAMED_DEPTH);
    Path list = is_rig && depth && depth->is_folder ? list_subfolders(depth)
                                                    : list_prefixes(entries, is_rig);
    *names = NULL;
    return !strchr(list.text, '|') || (*names = pool_format(strings, error, "%s", list.text));
}

typedef struct {
    const char *names, *own;
} Cameras;

static bool is_own_or_shared(const Entry *entry, const void *context)
{
    const Cameras *cameras = context;
    Word owner = owner_of(entry, cameras->names);
    return owner.length == 0 || word_equals(owner, cameras->own);
}

void camera_names_keep_own(Entries *entries, const char *names, const char *own)
{
    entries_keep(entries, is_own_or_shared, &(Cameras){names, own});
}

Path camera_names_enter(const char *folder, const char *own)
{
    Path inner;
    if (!own || !path_join(&inner, folder, own, &(Error){0}) || !path_is_folder(inner.text))
        snprintf(inner.text, sizeof inner.text, "%s", folder);
    return inner;
}
