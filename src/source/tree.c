/*
 * A plain run may assume that its folder is one recording, and guess. Here most folders are not,
 * and a recording's labels look like depth, so a folder counts only on the evidence that `judge`
 * names.
 */
#include "source/tree.h"

#include <stdlib.h>
#include <string.h>

#include "cloud/inspect.h"
#include "container/open.h"
#include "source/layout.h"
#include "source/subfolders.h"

typedef struct {
    Tree *tree;
    const SourceChoices *choices;
    const char *output;
    size_t passed_over; /* folders whose images may be depth, and the first of them */
    const char *first_passed_over;
} Walk;

/* A folder on the way down. */
typedef struct Visit {
    const struct Visit *parent;
    const char *path, *name;
    bool is_of_other_kind; /* its name, or one above it, says masks or the like */
    bool is_in_recording;
    Entries entries;
    Recording trial; /* its frames, as a plain run would find them */
} Visit;

static bool find_in(const char *home, const char **path, Path *storage, Error *error)
{
    if (!*path)
        return true;
    bool ok = path_join(storage, home, *path, error);
    *path = storage->text;
    return ok;
}

bool tree_item_choices(const TreeItem *item, const SourceChoices *all, ItemChoices *own,
                       Error *error)
{
    SourceChoices *choices = &own->choices;
    *choices = *all;
    choices->roots = NULL;
    choices->recording = item->path;
    choices->is_in_tree = true;
    return find_in(item->home, &choices->mask, &own->mask, error) &&
           find_in(item->home, &choices->labels, &own->labels, error) &&
           find_in(item->home, &choices->poses.path, &own->poses, error);
}

static bool add_item(Tree *tree, TreeItem item, Error *error)
{
    TreeItem *items = array_grow(tree->items, tree->count, sizeof item, error);
    if (!items)
        return false;
    tree->items = items;
    TreeItem *added = &items[tree->count++];
    return (added->path = pool_format(&tree->strings, error, "%s", item.path)) &&
           (added->name = pool_format(&tree->strings, error, "%s", item.name)) &&
           (added->home = pool_format(&tree->strings, error, "%s", item.home));
}

/* Where several share a folder, each has its masks in one of its own name, or they would mix. */
static bool add_container(Tree *tree, const char *path, const char *folder_name, bool is_alone,
                          Error *error)
{
    Path stem, name, beside = path_folder(path);
    return path_format(&stem, error, "%.*s", (int)(path_suffix(path) - path), path) &&
           path_join(&name, folder_name, path_name(stem.text), error) &&
           add_item(tree,
                    (TreeItem){path, name.text,
                               is_alone && !path_is_folder(stem.text) ? beside.text : stem.text},
                    error);
}

static bool lies_in(const char *file, const char *folder)
{
    return file && path_is_same_file(path_folder(file).text, folder);
}

/* A plain run also goes on into an only subfolder of any name, which here is a recording itself. */
static bool frames_are_its_own(const Visit *visit)
{
    const Recording *trial = &visit->trial;
    const char *innermost = trial->folders[trial->folder_count - 1].path;
    return !innermost || strcmp(innermost, visit->path) == 0 ||
           (lies_in(innermost, visit->path) && layout_is_part_of_recording(innermost));
}

/* Else a subfolder that was guessed to hold the depth is a recording itself. */
static bool has_more_than_depth(const Visit *visit)
{
    const Recording *trial = &visit->trial;
    FOR_EACH_ENTRY (entry, &visit->entries)
        if (entry->is_folder ? words_match(path_name(entry->path), "pose|poses") ||
                                   (trial->count == 0 && subfolder_is_called_color(entry))
                             : entry->words & WORD_POSE)
            return true;
    return trial->count && trial->frames->color.name;
}

typedef enum { IS_RECORDING, IS_DOUBTFUL, IS_NONE } Verdict;

static Verdict judge_files(const Walk *walk, const Visit *visit)
{
    const Recording *trial = &visit->trial;
    const Entry *first = trial->depths.items;
    bool is_named = first && first->words & WORD_DEPTH;
    CloudFile cloud;
    if (!first || (words_match_suffix(first->path, "npy") && cloud_inspect(first->path, &cloud)))
        return IS_NONE;
    if (!walk->choices->depth_may_be_picture && entry_probe(first) == LOOKS_LIKE_PICTURE)
        return is_named && !visit->is_in_recording ? IS_DOUBTFUL : IS_NONE;
    if (trial->count && trial->frames->color.name)
        return IS_RECORDING;
    if (visit->is_in_recording) /* most likely its labels, or a second version of its depth */
        return visit->is_of_other_kind ? IS_NONE : IS_DOUBTFUL;
    return visit->is_of_other_kind && !is_named ? IS_DOUBTFUL : IS_RECORDING;
}

static Verdict judge(const Walk *walk, const Visit *visit)
{
    const Recording *trial = &visit->trial;
    if (trial->depth_place == DEPTH_NOWHERE || !frames_are_its_own(visit))
        return IS_NONE;
    if (trial->depth_place == DEPTH_AMONG_FILES)
        return judge_files(walk, visit);
    return trial->depth_place == DEPTH_AS_STATED || has_more_than_depth(visit) ? IS_RECORDING
                                                                               : IS_NONE;
}

static bool is_part_of(const Visit *visit, const char *subfolder)
{
    const Recording *trial = &visit->trial;
    if (trial->count == 0)
        return layout_is_part_of_recording(subfolder) ||
               words_contain(path_name(subfolder), "depth");
    return lies_in(trial->frames->depth.path, subfolder) ||
           lies_in(trial->frames->color.path, subfolder) ||
           path_is_same_file(trial->folders[trial->folder_count - 1].path, subfolder);
}

/* Links are followed, but not in a circle. */
static bool may_enter(const Walk *walk, const Visit *visit, const SourceChoices *own,
                      const char *subfolder)
{
    for (const Visit *above = visit; above; above = above->parent)
        if (path_is_same_file(above->path, subfolder))
            return false;
    return !(walk->output && path_is_same_file(walk->output, subfolder)) &&
           !source_has_side_images_in(own, subfolder);
}

static bool visit_folder(Walk *walk, Visit *visit, Error *error);

static bool visit_entries(Walk *walk, const Visit *visit, const SourceChoices *own,
                          bool is_recording, Error *error)
{
    size_t containers = 0;
    FOR_EACH_ENTRY (entry, &visit->entries)
        containers += !entry->is_folder && container_has_suffix(entry->path);
    /* ROS 2 splits one recording over the files that this lists. */
    bool is_split = !is_recording && entries_find(&visit->entries, "metadata.yaml") &&
                    container_is_in_folder(visit->path);
    bool ok = !(is_recording || is_split) ||
              add_item(walk->tree, (TreeItem){visit->path, visit->name, visit->path}, error);
    FOR_EACH_ENTRY (entry, &visit->entries) {
        if (!entry->is_folder) {
            ok = ok && (is_split || !container_has_suffix(entry->path) ||
                        add_container(walk->tree, entry->path, visit->name,
                                      containers == 1 && !is_recording, error));
        } else if (ok && may_enter(walk, visit, own, entry->path) &&
                   !(is_recording && is_part_of(visit, entry->path))) {
            Path name;
            ok = path_join(&name, visit->name, path_name(entry->path), error) &&
                 visit_folder(walk,
                              &(Visit){visit, entry->path, name.text,
                                       visit->is_of_other_kind || subfolder_is_of_other_kind(entry),
                                       visit->is_in_recording || is_recording},
                              error);
        }
    }
    return ok;
}

static bool visit_folder(Walk *walk, Visit *visit, Error *error)
{
    ItemChoices own;
    bool ok = tree_item_choices(&(TreeItem){visit->path, visit->name, visit->path}, walk->choices,
                                &own, error) &&
              (entries_read_folder(&visit->entries, visit->path, &visit->trial.strings, error) ||
               error->kind == ERROR_INPUT) &&
              (layout_find_frames(&visit->trial, &own.choices, &(Notes){0}, error) ||
               error->kind == ERROR_INPUT);
    Verdict verdict = ok ? judge(walk, visit) : IS_NONE;
    if (verdict == IS_DOUBTFUL && walk->passed_over++ == 0)
        ok =
            (walk->first_passed_over = pool_format(&walk->tree->strings, error, "%s", visit->path));
    ok = ok && visit_entries(walk, visit, &own.choices, verdict == IS_RECORDING, error);
    entries_free(&visit->entries);
    recording_free(&visit->trial);
    return ok;
}

static bool visit_root(Walk *walk, const char *root, Error *error)
{
    if (container_is_file(root))
        return add_container(walk->tree, root, "", true, error);
    if (!path_is_folder(root))
        return fail(error, "%s: %s; --recursive takes folders, bags and other containers", root,
                    path_exists(root) ? "it is no recording" : "no such file or folder");
    Path name = path_own_name(root);
    return visit_folder(walk, &(Visit){NULL, root, walk->choices->roots[1] ? name.text : ""},
                        error);
}

bool tree_find(Tree *tree, const SourceChoices *choices, const char *output, Notes *notes,
               Error *error)
{
    Walk walk = {tree, choices, output};
    for (char *const *root = choices->roots; *root; root++) {
        size_t before = tree->count;
        if (!visit_root(&walk, *root, error))
            return false;
        if (tree->count == before && choices->roots[1])
            notes_add(notes, NOTE_WARNING, "%s: no recording is in it", *root);
    }
    if (walk.passed_over)
        notes_add(notes, NOTE_WARNING,
                  "folders of images that are not taken for recordings: %zu, such as %s; to "
                  "convert one, name it alone",
                  walk.passed_over, walk.first_passed_over);
    return tree->count > 0 || fail(error,
                                   "%s: no recording is at or below it; expected depth images, "
                                   "bags or other containers",
                                   *choices->roots);
}

void tree_free(Tree *tree)
{
    free(tree->items);
    pool_free(&tree->strings);
}
