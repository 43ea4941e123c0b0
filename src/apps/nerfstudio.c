/* The transforms.json of nerfstudio and instant-ngp, which lists each frame's files and pose. */
#include <math.h>
#include <stdio.h>

#include "discover/app.h"
#include "discover/camera_files.h"

#define DEPTH_KEYS "depth_file_path|depth_path"

static bool recognises(const SearchFolder *folder, Node *document)
{
    const Entry *file = entries_find(&folder->entries, "transforms.json");
    *document = app_load_if_has(
        file ? file : entries_find(&folder->entries, "transforms_train.json"), "frames");
    return node_member(node_element(node_member(*document, "frames"), 0), "file_path").value;
}

/* Sets an empty path if the item has no such key. instant-ngp leaves out a PNG's suffix. */
static bool path_in(const Recording *recording, Node item, const char *keys, Path *path,
                    Error *error)
{
    const char *name = node_string(node_member(item, keys));
    name += starts_with(name, "./") ? 2 : 0;
    *path->text = '\0';
    if (*name && !path_join(path, recording->app_folder->path, name, error))
        return false;
    for (char *slash = strchr(path->text, '\\'); slash && !path_exists(path->text);
         slash = strchr(slash, '\\'))
        *slash = '/';
    Path bare = *path;
    return !*name || name_has_role(name, AS_SUFFIX, NAMED_IMAGE) || path_exists(bare.text) ||
           path_format(path, error, "%s.png", bare.text);
}

/* The last folder and the name without its suffix. These agree however the path is spelt. */
static Path short_path(const char *path)
{
    Path folder = path_folder(path), brief;
    snprintf(brief.text, sizeof brief.text, "%.255s/%.*s", path_name(folder.text),
             (int)(path_suffix(path) - path_name(path)), path_name(path));
    return brief;
}

/* Indexes the list's items by the paths and short paths of their images, unless that is done. */
static bool index_items(Recording *recording, Error *error)
{
    static const char *const keys[] = {"file_path", DEPTH_KEYS};
    if (recording->document_index)
        return true;
    Node items = node_member(recording->document, "frames");
    json_t *index = json_object();
    bool ok = index || fail_memory(error);
    for (size_t i = 0; ok && i < COUNT_OF(keys) * json_array_size(items.value); i++) {
        Node item = node_element(items, i / COUNT_OF(keys));
        Path path;
        ok = path_in(recording, item, keys[i % COUNT_OF(keys)], &path, error);
        if (ok && *path.text &&
            (json_object_set_nocheck(index, path.text, item.value) != 0 ||
             json_object_set_nocheck(index, short_path(path.text).text, item.value) != 0))
            ok = fail_memory(error);
    }
    if (ok)
        recording->document_index = index;
    else
        json_decref(index);
    return ok;
}

/* Call index_items first. */
static Node item_of(const Recording *recording, const FrameInfo *frame)
{
    Path depth = short_path(frame->depth.path);
    Path color = short_path(frame->color.path ? frame->color.path : "");
    const char *keys[] = {frame->depth.path, frame->color.path, depth.text, color.text};
    json_t *item = NULL;
    for (size_t i = 0; !item && i < COUNT_OF(keys); i++)
        item = keys[i] ? json_object_get(recording->document_index, keys[i]) : NULL;
    return (Node){.label = recording->document.label, .key = "frames", .value = item};
}

/* Drops the listed depth images if depth/ holds more of them, or if the first one is missing. */
static bool prefer_ordinary_frames(Gathering *gathering, Error *error)
{
    Recording *recording = gathering->recording, ordinary = {0};
    const Entry *folder = entries_find_role(&recording->app_folder->entries, NAMED_DEPTH);
    bool ok =
        !folder || !folder->is_folder ||
        gather_depth_folder(&(Gathering){.recording = &ordinary, .choices = gathering->choices},
                            folder->path, error);
    if (ordinary.depths.count > recording->depths.count ||
        (ordinary.depths.count && !path_exists(recording->depths.items->path)))
        recording->depths.count = 0;
    recording_free(&ordinary);
    return ok;
}

static bool list_depths(Recording *recording, Notes *notes, Error *error)
{
    Node items = node_member(recording->document, "frames");
    for (size_t i = 0; i < json_array_size(items.value); i++) {
        Path path;
        if (!path_in(recording, node_element(items, i), DEPTH_KEYS, &path, error))
            return false;
        if (*path.text &&
            !entries_add_path(&recording->depths, "", path.text, &recording->strings, error))
            return false;
    }
    entries_sort(&recording->depths);
    size_t count = recording->count_with_gaps = recording->depths.count;
    if (count > 0 && count < json_array_size(items.value))
        notes_add(notes, NOTE_WARNING, "%s: frames that name no depth image are left out: %zu",
                  items.label, json_array_size(items.value) - count);
    return true;
}

static bool check_path(const Recording *recording, const char *path, const SourceChoices *choices,
                       Error *error)
{
    return recording_check_path(recording->app_folder->path, path, recording->document.label,
                                choices->stated, error);
}

static bool add_frames(Gathering *gathering, Notes *notes, Error *error)
{
    Recording *recording = gathering->recording;
    size_t colored = 0;
    bool ok = list_depths(recording, notes, error) && prefer_ordinary_frames(gathering, error) &&
              index_items(recording, error);
    for (size_t i = 0; ok && i < recording->depths.count; i++) {
        FrameInfo *frame = recording_add_at(recording, i, error);
        Path color;
        ok = frame && path_in(recording, item_of(recording, frame), "file_path", &color, error);
        if (ok && path_is_listed(color.text)) { /* a dangling link fails its frame */
            ok = recording_keep_image(recording, color.text, &frame->color, error);
            colored++;
        }
    }
    FOR_EACH_FRAME (frame, recording) {
        frame->lacks_color = colored > 0 && !frame->color.path;
        ok = ok && check_path(recording, frame->depth.path, gathering->choices, error) &&
             check_path(recording, frame->color.path, gathering->choices, error);
    }
    if (ok && recording->count && colored == 0)
        notes_add(notes, NOTE_WARNING, "%s: none of the colour images that it names is there",
                  recording->document.label);
    return ok;
}

static bool find_masks(Recording *recording, const SourceChoices *choices, Notes *notes,
                       Error *error)
{
    Node items = node_member(recording->document, "frames");
    bool has_masks = false;
    for (size_t i = 0; i < json_array_size(items.value); i++)
        has_masks |= node_member(node_element(items, i), "mask_path").value != NULL;
    if (!has_masks)
        return true;
    notes_add(notes, NOTE_INFO,
              "the masks that %s names are applied; --mask-min 0 keeps all pixels", items.label);
    bool ok = index_items(recording, error);
    for (size_t i = 0; ok && i < recording->count; i++) {
        FrameInfo *frame = &recording->frames[i];
        Path mask;
        ok = path_in(recording, item_of(recording, frame), "mask_path", &mask, error);
        if (!ok || !*mask.text)
            continue;
        frame->is_mask_own = true;
        ok = recording_keep_image(recording, mask.text, &frame->mask, error) &&
             check_path(recording, mask.text, choices, error);
    }
    return ok;
}

/* A frame's own value, or else the one for all frames. */
static Node value_of(Node root, Node item, const char *keys)
{
    Node own = node_member(item, keys);
    return own.value ? own : node_member(root, keys);
}

/* distortion_params has the order of `names`. Its k4 is an r^8 term, which OpenCV's model lacks. */
static bool read_lens(Node root, Node item, Lens *lens, Error *error)
{
    static const char *const names[] = {"k1", "k2", "k3", "k4", "p1", "p2"};
    double v[COUNT_OF(names)] = {0};
    Node list = value_of(root, item, "distortion_params");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!node_optional_number(value_of(root, item, names[i]), &v[i], error))
            return false;
    if (list.value && !node_matrix(list, v, COUNT_OF(v), error))
        return false;
    *lens = (Lens){.terms = {[LENS_K1] = v[0],
                             [LENS_K2] = v[1],
                             [LENS_K3] = v[2],
                             [LENS_P1] = v[4],
                             [LENS_P2] = v[5]}};
    const char *model = json_is_true(value_of(root, item, "is_fisheye").value)
                            ? "fisheye"
                            : node_string(value_of(root, item, "camera_model"));
    return (v[3] == 0 && lens_use_model(lens, model)) ||
           fail(error, "%s: the lens model '%.40s'%s is not supported; undistort the images first",
                root.label, model, v[3] != 0 ? " with k4" : "");
}

/* `camera` comes with the size to take if none is stated. */
static bool read_camera(Node root, Node item, Camera *camera, Error *error)
{
    Node width = value_of(root, item, "w"), focal = value_of(root, item, "fl_x");
    double angle = 0;
    if ((width.value && !app_read_size(width, value_of(root, item, "h"), camera, error)) ||
        !node_optional_number(value_of(root, item, "camera_angle_x"), &angle, error))
        return false;
    camera->fx = camera->width / 2.0 / tan(angle / 2);
    if ((focal.value || angle == 0) && !node_number(focal, &camera->fx, error))
        return false;
    double centre[] = {camera->width / 2.0, camera->height / 2.0};
    camera->fy = camera->fx;
    if (!node_optional_number(value_of(root, item, "fl_y"), &camera->fy, error) ||
        !node_optional_number(value_of(root, item, "cx"), &centre[0], error) ||
        !node_optional_number(value_of(root, item, "cy"), &centre[1], error))
        return false;
    /* The first pixel's centre is at (0.5, 0.5). */
    camera->cx = centre[0] - 0.5;
    camera->cy = centre[1] - 0.5;
    return read_lens(root, item, &camera->lens, error);
}

/* Without a stated size, the numbers are for the colour images, even if this frame has none. */
static Camera probe_size(const Recording *recording, Node first_item)
{
    const FrameInfo *first = recording->frames;
    Path listed;
    bool is_listed = path_in(recording, first_item, "file_path", &listed, &(Error){0});
    const char *paths[] = {first->color.path, is_listed ? listed.text : NULL, first->depth.path};
    Camera sized = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && image_probe_size(paths[i], &sized.width, &sized.height))
            break;
    return sized;
}

static bool read_cameras(Recording *recording, bool *is_found, Notes *notes, Error *error)
{
    (void)notes;
    CameraFiles files;
    if (!camera_files_find(&files, recording->app_folder->path, NULL, NAMES_OF_NO_OTHER_DEVICE,
                           &recording->strings, error))
        return false;
    /* People add this file to recordings of their own, whose calibration then stays in force. */
    const CameraFile *own = camera_files_best(&files);
    Node root = recording->document, first = node_element(node_member(root, "frames"), 0);
    *is_found = !(own && own->is_named) && value_of(root, first, "fl_x|camera_angle_x").value;
    if (!*is_found)
        return true;
    double metres_per_unit = 0.001;
    if (!node_optional_number(node_member(root, "integer_depth_scale"), &metres_per_unit, error))
        return false;
    if (metres_per_unit <= 1e-9 || metres_per_unit >= 1e9)
        return fail(error, "%s: key 'integer_depth_scale' is %g; expected metres a unit",
                    root.label, metres_per_unit);
    Camera sized = value_of(root, first, "w").value ? (Camera){0} : probe_size(recording, first);
    bool ok = index_items(recording, error);
    for (size_t i = 0; ok && i < recording->count; i++) {
        FrameInfo *frame = &recording->frames[i];
        Camera camera = sized;
        ok = read_camera(root, item_of(recording, frame), &camera, error) &&
             app_set_camera(frame, &camera, root.label, error);
        frame->camera.depth_scale = 1 / metres_per_unit;
        frame->camera.scale_origin = SCALE_FROM_FILE;
    }
    return ok;
}

/* A pose that was lost is written as infinite. See app_load_document. */
static bool has_non_number(json_t *value)
{
    bool has = json_is_null(value) || (json_is_object(value) && json_object_size(value) == 0);
    for (size_t i = 0; !has && i < json_array_size(value); i++)
        has = has_non_number(json_array_get(value, i));
    return has;
}

static bool find_poses(Poses *poses, Recording *recording, Notes *notes, Error *error)
{
    if (!poses_find_in_folders(poses, recording, notes, error))
        return false;
    if (poses->source) {
        notes_add(notes, NOTE_WARNING,
                  "the poses in %s are passed over for %s; move that away to use them",
                  recording->document.label, poses->source);
        return true;
    }
    bool ok = index_items(recording, error);
    /* nerfstudio's importers write this once they have turned the world's z up. */
    bool is_z_up =
        words_match(node_string(node_member(recording->document, "orientation_override")), "none");
    app_use_opengl_poses(poses, recording, recording->document.label,
                         is_z_up ? UP_IS_Z : UP_UNKNOWN, notes);
    for (size_t i = 0; ok && i < recording->count; i++) {
        FrameInfo *frame = &recording->frames[i];
        Node pose = node_member(item_of(recording, frame), "transform_matrix");
        double matrix[16] = {[15] = 1};
        if (!pose.value || has_non_number(pose.value))
            continue;
        if (!node_matrix(pose, matrix, json_array_size(pose.value) == 3 ? 12 : 16, error) ||
            !app_set_pose_matrix(frame, matrix, pose.label, error))
            ok = recording_fail_frame(recording, frame, error);
    }
    return ok;
}

const App nerfstudio_app = {.name = "nerfstudio",
                            .recognises = recognises,
                            .add_frames = add_frames,
                            .read_cameras = read_cameras,
                            .find_poses = find_poses,
                            .find_masks = find_masks,
                            .color_is_optional = true,
                            .if_no_depth = "give its frames a depth_file_path in transforms.json"};
