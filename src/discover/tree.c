/*
 * Walks a tree of folders. A run on one folder may assume that it is a recording, but in a tree
 * most folders are not, and label images look like depth. So each folder is opened as that run
 * would open it, and `judge` then decides whether the evidence suffices.
 */
#include "discover/tree.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "cloud/inspect.h"
#include "container/choose.h"
#include "container/open.h"
#include "container/parts.h"
#include "container/topics.h"
#include "discover/camera_names.h"
#include "discover/layout.h"
#include "discover/parts.h"
#include "discover/subfolders.h"
#include "discover/unread_folder.h"

typedef struct {
    Tree *tree;
    const SourceChoices *choices;
    const char *output;
    size_t passed_over; /* how many folders may have been meant as recordings */
    const char *first_passed_over;
} Walk;

/* A folder on the way down. */
typedef struct Visit {
    const struct Visit *parent;
    const char *path, *name;
    bool is_of_other_kind; /* its name, or one above it, says masks or the like */
    bool is_in_recording, is_recording;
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
    choices->folder_cameras = item->folder_cameras;
    choices->poses.camera_name = item->camera;
    if (all->is_rig) {
        choices->containers.depth_topic = item->depth_topic;
        choices->containers.color_topic = item->color_topic;
    }
    bool ok = find_in(item->home, &choices->mask, &own->mask, error) &&
              find_in(item->home, &choices->labels, &own->labels, error) &&
              find_in(item->home, &choices->poses.path, &own->poses, error);
    /* One file may hold the poses of all of a rig's cameras, under their names. */
    if (ok && all->is_rig && all->poses.path && !path_exists(choices->poses.path) &&
        path_exists(all->poses.path))
        choices->poses.path = all->poses.path;
    return ok;
}

/* Copies the item's path, name and home. Its other strings must be the tree's, or outlast it. */
static bool add_item(Tree *tree, TreeItem item, Error *error)
{
    StringPool *strings = &tree->strings;
    Path own =
        path_is_folder(item.path) ? path_own_name(item.path) : path_stem(path_name(item.path));
    item.path = pool_format(strings, error, "%s", item.path);
    item.name = pool_format(strings, error, "%s", item.name);
    item.home = pool_format(strings, error, "%s", item.home);
    if (!item.path || !item.name || !item.home)
        return false;
    item.label =
        item.camera ? pool_format(strings, error, "%s (%s)", item.path, item.camera) : item.path;
    item.camera = item.camera ? item.camera : pool_format(strings, error, "%s", own.text);
    return item.label && item.camera && ARRAY_APPEND(tree->items, tree->count, error, item);
}

static bool add_stream(Tree *tree, TreeItem item, const char *depth, const char *color,
                       Error *error)
{
    Squeezed device = words_squeeze(topic_parse(depth).device.text);
    item.color_topic = color;
    item.depth_topic = pool_format(&tree->strings, error, "%s", depth);
    item.camera = pool_format(&tree->strings, error, "%s", *device.text ? device.text : depth);
    return item.depth_topic && item.camera && add_item(tree, item, error);
}

/* In a rig, each of a container's depth streams is a camera. */
static bool add_streams(Walk *walk, TreeItem item, Error *error)
{
    const SourceChoices *choices = walk->choices;
    if (!choices->is_rig)
        return add_item(walk->tree, item, error);
    Container container = {0};
    Topics depths = choices->depth_topics;
    const Topics *colors = &choices->color_topics;
    bool ok = depths.count ||
              (container_open(&container, item.path, choices->containers.threads, error) &&
               choose_cameras(&container, depths.names, RIG_CAMERAS_MAX, &depths.count, error));
    for (int i = 0; ok && i < depths.count; i++)
        ok = add_stream(walk->tree, item, depths.names[i], colors->names[colors->count > 1 ? i : 0],
                        error);
    if (!choices->depth_topics.count)
        container_close(&container);
    return ok;
}

static bool add_folder_cameras(Tree *tree, const Visit *visit, const char *names, Error *error)
{
    TreeItem item = {.path = visit->path, .home = visit->path, .folder_cameras = names};
    for (Word camera; words_next(&names, &camera);) {
        Path name;
        item.name = name.text;
        item.camera = pool_format(&tree->strings, error, "%.*s", (int)camera.length, camera.start);
        if (!item.camera || !path_join(&name, visit->name, item.camera, error) ||
            !add_item(tree, item, error))
            return false;
    }
    return true;
}

static TreeItem folder_item(const char *path, const char *name)
{
    return (TreeItem){.path = path, .name = name, .home = path};
}

/* If containers share a folder, each looks for its masks in a subfolder of its own name. */
static bool add_container(Walk *walk, const char *path, const char *folder_name, bool is_alone,
                          Error *error)
{
    Path stem = path_stem(path), name, beside = path_folder(path);
    const char *home = is_alone && !path_is_folder(stem.text) ? beside.text : stem.text;
    return path_join(&name, folder_name, path_name(stem.text), error) &&
           add_streams(walk, (TreeItem){.path = path, .name = name.text, .home = home}, error);
}

static bool lies_in(const char *file, const char *folder)
{
    return file && path_is_same_file(path_folder(file).text, folder);
}

/* False if the trial descended into a lone subfolder, which the walk will judge by itself. */
static bool frames_are_its_own(const Visit *visit)
{
    const Recording *trial = &visit->trial;
    const char *innermost = trial->folders[trial->folder_count - 1].path;
    return !innermost || strcmp(innermost, visit->path) == 0 ||
           (lies_in(innermost, visit->path) && part_has_usual_name(innermost));
}

/* True if it has colour or poses. If not, a guessed depth folder is a recording by itself. */
static bool has_more_than_depth(const Visit *visit)
{
    const Recording *trial = &visit->trial;
    FOR_EACH_ENTRY (entry, &visit->entries)
        if (entry->is_folder ? name_has_role(entry->path, AS_WHOLE_NAME, NAMED_POSE) ||
                                   (trial->count == 0 && subfolder_is_called_color(entry))
                             : entry->roles & NAMED_POSE)
            return true;
    return trial->count && trial->frames->color.name;
}

typedef enum { IS_RECORDING, IS_DOUBTFUL, IS_NONE } Verdict;

static Verdict judge_files(const Walk *walk, const Visit *visit)
{
    const Recording *trial = &visit->trial;
    const Entry *first = trial->depths.items;
    bool is_named = first && first->roles & NAMED_DEPTH;
    CloudFile cloud;
    if (!first || (words_match_suffix(first->path, "npy") && cloud_inspect(first->path, &cloud)) ||
        entry_is_table(first))
        return IS_NONE;
    if (!walk->choices->depth_may_be_picture && file_probe(first->path) == LOOKS_LIKE_PICTURE)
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
    if (trial->depth_place == DEPTH_NOWHERE)
        return entries_find_role(&visit->entries, NAMED_DEPTH) && has_more_than_depth(visit)
                   ? IS_DOUBTFUL
                   : IS_NONE;
    if (!frames_are_its_own(visit))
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
        return part_may_be_by_name(subfolder);
    return lies_in(trial->frames->depth.path, subfolder) ||
           lies_in(trial->frames->color.path, subfolder) ||
           path_is_same_file(trial->folders[trial->folder_count - 1].path, subfolder);
}

/* Links are followed, but not in a circle. */
static bool may_enter(const Visit *visit, const SourceChoices *own, const char *subfolder)
{
    if (source_has_side_images_in(own, subfolder) ||
        (visit->is_recording && is_part_of(visit, subfolder)))
        return false;
    for (const Visit *above = visit; above; above = above->parent)
        if (path_is_same_file(above->path, subfolder))
            return false;
    return true;
}

static bool pass_over(Walk *walk, const char *path, Error *error)
{
    if (walk->passed_over++ == 0)
        walk->first_passed_over = pool_format(&walk->tree->strings, error, "%s", path);
    return walk->first_passed_over != NULL;
}

static bool visit_folder(Walk *walk, Visit *visit, Error *error);

/* A file that ROS 2 compressed counts too, so that opening it says how to unpack it. */
static bool is_container(const Entry *entry, const Parts *listed)
{
    FOR_EACH_ENTRY (part, &listed->files)
        if (strcmp(part->path, entry->path) == 0)
            return false;
    return !entry->is_folder && (container_has_suffix(entry->path) ||
                                 (words_match_suffix(entry->path, "zstd") &&
                                  container_has_suffix(path_stem(entry->path).text) &&
                                  !path_exists(path_stem(entry->path).text)));
}

static bool visit_subfolder(Walk *walk, const Visit *visit, const Entry *entry, Error *error)
{
    Path name;
    Visit inner = {.parent = visit,
                   .path = entry->path,
                   .name = name.text,
                   .is_of_other_kind = visit->is_of_other_kind || subfolder_is_of_other_kind(entry),
                   .is_in_recording = visit->is_in_recording || visit->is_recording};
    return path_join(&name, visit->name, path_name(entry->path), error) &&
           visit_folder(walk, &inner, error);
}

static bool visit_entries(Walk *walk, Visit *visit, const SourceChoices *own, Error *error)
{
    Parts listed = {0}; /* ROS 2 splits one recording over several files */
    bool ok = visit->is_recording || parts_find_listed(&listed, &visit->entries, visit->path,
                                                       &visit->trial.strings, error);
    size_t recordings = visit->is_recording || listed.files.count;
    TreeItem item = folder_item(visit->path, visit->name);
    if (ok && recordings)
        ok = visit->is_recording ? add_item(walk->tree, item, error)
                                 : add_streams(walk, item, error);
    FOR_EACH_ENTRY (entry, &visit->entries)
        recordings += is_container(entry, &listed);
    FOR_EACH_ENTRY (entry, &visit->entries) {
        if (is_container(entry, &listed))
            ok = ok && add_container(walk, entry->path, visit->name, recordings == 1, error);
        else if (entry->is_folder && may_enter(visit, own, entry->path))
            ok = ok && visit_subfolder(walk, visit, entry, error);
        else if (entry_is_lost_folder(entry) && !visit->is_recording) /* listed so that it fails */
            ok = ok && add_container(walk, entry->path, visit->name, false, error);
    }
    parts_free(&listed);
    return ok;
}

static bool visit_plain_folder(Walk *walk, Visit *visit, const SourceChoices *own, bool is_output,
                               Error *error)
{
    if (!layout_find_frames(&visit->trial, own, &(Notes){0}, error) && error->kind != ERROR_INPUT)
        return false;
    Verdict verdict = judge(walk, visit);
    visit->is_recording = verdict == IS_RECORDING && !is_output;
    if (verdict != IS_NONE && !visit->is_recording && !pass_over(walk, visit->path, error))
        return false;
    return is_output || visit_entries(walk, visit, own, error);
}

static bool visit_folder(Walk *walk, Visit *visit, Error *error)
{
    ItemChoices own;
    TreeItem item = folder_item(visit->path, visit->name);
    if (!tree_item_choices(&item, walk->choices, &own, error))
        return false;
    /* Errors in the input do not stop the walk. */
    bool ok = entries_read_folder(&visit->entries, visit->path, &visit->trial.strings, error) ||
              error->kind == ERROR_INPUT;
    const char *cameras = NULL;
    bool is_output = visit->parent && walk->output && path_is_same_file(walk->output, visit->path);
    ok = ok && (is_output || camera_names_find(&visit->entries, walk->choices->is_rig,
                                               &walk->tree->strings, &cameras, error));
    if (ok && cameras)
        ok = add_folder_cameras(walk->tree, visit, cameras, error);
    else if (ok)
        ok = visit_plain_folder(walk, visit, &own.choices, is_output, error);
    entries_free(&visit->entries);
    recording_free(&visit->trial);
    return ok;
}

static bool visit_root(Walk *walk, const char *root, Error *error)
{
    if (container_is_file(root))
        return add_container(walk, root, "", true, error);
    if (!path_is_folder(root))
        return fail(error, "%s: %s; %s takes folders, bags and other containers", root,
                    path_exists(root) ? "it is no recording" : "no such file or folder",
                    walk->choices->is_rig ? "--rig" : "--recursive");
    Path name = path_own_name(root);
    if (!walk->choices->descends)
        return add_item(walk->tree, folder_item(root, name.text), error);
    Visit visit = {.path = root, .name = walk->choices->roots[1] ? name.text : ""};
    return visit_folder(walk, &visit, error);
}

bool tree_find(Tree *tree, const SourceChoices *choices, const char *output, Notes *notes,
               Error *error)
{
    Walk walk = {.tree = tree, .choices = choices, .output = output};
    for (char *const *root = choices->roots; *root; root++) {
        size_t before = tree->count;
        if (!visit_root(&walk, *root, error))
            return false;
        if (tree->count == before && choices->roots[1])
            notes_add(notes, NOTE_WARNING, "%s: no recording is in it", *root);
    }
    if (walk.passed_over)
        notes_add(notes, NOTE_WARNING,
                  "folders that are not taken for recordings: %zu, such as %s; to "
                  "convert one, name it alone",
                  walk.passed_over, walk.first_passed_over);
    if (tree->count == 0 && !unread_folder_check(*choices->roots, error))
        return false;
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
