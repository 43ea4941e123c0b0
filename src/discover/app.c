#include "discover/app.h"

#include <string.h>

#include "camera/load.h"
#include "text/lines.h"
#include "text/number.h"

/* Overwrites Infinity and NaN outside strings with {}, which is valid JSON and is short enough. */
static void blank_non_numbers(char *text)
{
    for (bool is_in_string = false; *text; text++) {
        size_t length = 0;
        if (starts_with(text, "NaN") || starts_with(text + (*text == '-'), "Infinity"))
            length = *text == 'N' ? 3 : 8 + (*text == '-');
        if (length && !is_in_string)
            memcpy(text, "{}       ", length);
        is_in_string ^= *text == '"';
        text += *text == '\\' && text[1];
    }
}

bool app_load_document(const Entry *file, Node *root, Error *error)
{
    Text text = {0};
    bool ok =
        entry_check_link(file, error) && text_load(&text, file->path, APP_FILE_SIZE_MAX, error);
    if (ok && (strstr(text.rest, "Infinity") || strstr(text.rest, "NaN")))
        blank_non_numbers(text.rest);
    ok = ok && document_parse(&text, root, error);
    text_free(&text);
    return ok;
}

bool app_name_confidence_in_folder(const Recording *recording, const char *depth, Path *path,
                                   Error *error)
{
    return path_format(path, error, "%s/confidence/%s.png", recording->app_folder->path,
                       path_stem(depth).text);
}

Node app_load_if_has(const Entry *file, const char *key)
{
    Node root = {0};
    Error ignored; /* the search for a calibration reports a broken file */
    if (file && path_is_file(file->path) && app_load_document(file, &root, &ignored) &&
        node_member(root, key).value)
        return root;
    json_decref(root.value);
    return (Node){0};
}

bool app_read_size(Node width, Node height, Camera *camera, Error *error)
{
    double size[2];
    if (!node_number(width, &size[0], error) || !node_number(height, &size[1], error))
        return false;
    if (!number_is_integer(size[0], 1, IMAGE_SIDE_MAX) ||
        !number_is_integer(size[1], 1, IMAGE_SIDE_MAX))
        return fail(error, "%s: keys '%s' and '%s' are %g and %g; expected a size in pixels",
                    width.label, width.key, height.key, size[0], size[1]);
    camera->width = (int)size[0];
    camera->height = (int)size[1];
    return true;
}

bool app_set_camera(FrameInfo *frame, const Camera *camera, const char *stated_in, Error *error)
{
    if (!camera_check_in_pixels(camera, stated_in, error))
        return false;
    frame->camera.stated_in = stated_in;
    frame->camera.depth = *camera;
    frame->camera.depth_scale = 1000;
    frame->camera.scale_origin = SCALE_FROM_PRESET;
    return true;
}

void app_use_opengl_poses(Poses *poses, Recording *recording, const char *source, WorldUp up,
                          Notes *notes)
{
    poses->world_up = up;
    poses->source = source;
    if (poses->choices.axes == POSE_AXES_UNSTATED)
        poses->convention.axes = POSE_AXES_OPENGL;
    notes_add(notes, NOTE_DETAIL, "poses from %s", source);
    FOR_EACH_FRAME (frame, recording)
        frame->lacks_pose = true;
}

bool app_set_pose(FrameInfo *frame, const Transform *pose, const char *label, Error *error)
{
    if (!transform_is_rigid(pose))
        return fail(error,
                    "%s: the pose of %s is not a rotation and a translation; mend it, or give "
                    "--poses or --track",
                    label, frame->depth.name);
    frame->world_from_camera = *pose;
    frame->lacks_pose = false;
    return true;
}

bool app_set_pose_matrix(FrameInfo *frame, const double matrix[16], const char *label, Error *error)
{
    if (!matrix_is_affine(matrix))
        return fail(error, "%s: the pose of %s does not end in 0 0 0 1; write it by rows", label,
                    frame->depth.name);
    Transform pose = transform_from_rows(matrix);
    return app_set_pose(frame, &pose, label, error);
}

static bool is_numbered_json(const Entry *entry, const void *unused)
{
    (void)unused;
    return entry->number_count > 0 && words_match_suffix(entry->path, "json");
}

bool app_read_frame_files(Recording *recording, const char *folder, bool are_needed,
                          FrameFileReader *read, void *context, Error *error)
{
    Partners partners = {0};
    bool ok = partners_list(&partners, recording, folder, error);
    entries_keep(&partners.files, is_numbered_json, NULL);
    FOR_EACH_ENTRY (entry, &partners.files)
        ok = ok && entries_add(&recording->side_files, *entry, error);
    /* The files carry their frames' own times, so no others may stand in for a missing one. */
    ok = ok && partners_match(&partners, recording, folder, 0, &(Notes){0}, error);
    for (size_t i = 0; ok && i < recording->count; i++) {
        FrameInfo *frame = &recording->frames[i];
        const char *path = partner_of(&partners, frame);
        Node root = {0};
        if (path)
            ok = document_load(path, CALIBRATION_SIZE_MAX, &root, error) &&
                 read(frame, root, context, error);
        else if (are_needed)
            ok = fail(error, "%s: %s has no .json file for it; add one, or give --intrinsics",
                      frame->depth.name, folder);
        ok = ok || recording_fail_frame(recording, frame, error);
        json_decref(root.value);
    }
    partners_free(&partners);
    return ok;
}
