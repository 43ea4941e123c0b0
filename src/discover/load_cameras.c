#include "discover/load_cameras.h"

#include <strings.h>

#include "camera/fit.h"
#include "camera/load.h"
#include "camera/spellings.h"
#include "recording/partners.h"

void warn_of_passed_over(const char *path, const char *used, Notes *notes)
{
    if (path)
        notes_add(notes, NOTE_WARNING,
                  "%s holds a camera too, and is passed over for %s; choose with --camera", path,
                  used);
}

bool fail_two_calibrations(const char *first, const char *second, Error *error)
{
    return fail(error, "%s and %s: either could be the calibration; choose with --camera", first,
                second);
}

bool load_camera_file(Recording *recording, const char *path, Notes *notes, Error *error)
{
    Calibration found;
    if (!calibration_load(path, &found, notes, error))
        return false;
    calibration_overlay(&recording->calibration, &found);
    return recording_note_file(recording, "", path, error) != NULL;
}

/* The colour camera's file supplies the depth's unit if no other file has. */
static bool load_color_file(Recording *recording, const char *path, Notes *notes, Error *error)
{
    Calibration found, whole;
    if (!calibration_load_color(path, &found, notes, error) ||
        !calibration_load(path, &whole, &(Notes){0}, error))
        return false;
    if (recording->calibration.depth_scale == 0) {
        found.depth_scale = whole.depth_scale;
        found.scale_origin = whole.scale_origin;
    }
    calibration_overlay(&recording->calibration, &found);
    return recording_note_file(recording, "", path, error) != NULL;
}

static bool load_extrinsics_file(Recording *recording, const char *path, Notes *notes, Error *error)
{
    recording->calibration.has_extrinsics = true;
    return recording_note_file(recording, "", path, error) &&
           extrinsics_load(path, &recording->calibration.color_from_depth, notes, error);
}

/* Files such as intrinsics/0007.txt hold a camera each. They are used if every frame has one. */
static bool try_file_for_each_frame(Recording *recording, const char *example, bool *is_used,
                                    Notes *notes, Error *error)
{
    Path folder = path_folder(example);
    Partners cameras = {0};
    bool ok = partners_list(&cameras, recording, folder.text, error);
    entries_keep_series(&cameras.files, example);
    ok = ok && partners_match(&cameras, recording, folder.text, 0, &(Notes){0}, error);
    *is_used = ok && cameras.files.count >= (recording->is_excerpt ? 1 : 2);
    FOR_EACH_FRAME (frame, recording)
        *is_used = *is_used && partner_of(&cameras, frame);
    if (*is_used) {
        FOR_EACH_FRAME (frame, recording)
            frame->camera.file = partner_of(&cameras, frame);
        notes_add(notes, NOTE_DETAIL, "each frame has a camera of its own: %s goes with %s",
                  recording->frames->depth.name, recording->frames->camera.file);
    }
    partners_free(&cameras);
    return ok;
}

/* If the file holds several cameras, a recording in cam1/ gets FILE#cam1. NULL on failure. */
static const char *pick_by_folder(Recording *recording, const char *path, Error *error)
{
    Calibration all;
    Path folder = path_own_name(recording->folders->path);
    const char *name = recording->camera_name ? recording->camera_name : folder.text;
    if (!calibration_load(path, &all, &(Notes){0}, error) || !sensor_has_alternatives(&all.depth))
        return path;
    bool has_name = false;
    for (int i = 0; i < all.depth.count; i++)
        has_name |= strcasecmp(all.depth.names[i], name) == 0;
    /* Of cameras with equal numbers, the sensor keeps only the first name. */
    Node root = {0};
    has_name = has_name || (document_load(path, CALIBRATION_SIZE_MAX, &root, &(Error){0}) &&
                            node_find(root, name).value);
    json_decref(root.value);
    return has_name ? pool_format(&recording->strings, error, "%s#%s", path, name) : path;
}

/* Refuses or warns if other files compete with those that will be loaded. */
static bool check_rivals(const CameraFiles *files, bool has_both, Notes *notes, Error *error)
{
    const CameraFile *camera = camera_files_best(files), *color = &files->found[FOR_COLOR];
    const CameraFile *used[] = {camera, color, &files->found[FOR_EXTRINSICS]};
    for (int i = 0; i < (has_both ? PURPOSES : 1); i++) {
        if (used[i]->conflicting)
            return fail_two_calibrations(used[i]->path, used[i]->conflicting, error);
        warn_of_passed_over(used[i]->lower_ranked, used[i]->path, notes);
    }
    if (!has_both)
        warn_of_passed_over(files->found[camera == color ? FOR_DEPTH : FOR_COLOR].path,
                            camera->path, notes);
    /* An unreadable file might have outranked or contradicted the chosen one. */
    if (files->unreadable_is_named && (files->has_broken_camera || !camera->is_named))
        notes_doubt(notes, 0, "%s holds a camera, but so may %s; name the true one with --camera",
                    camera->path, files->cause.message);
    else if (files->unreadable_is_named)
        notes_add(notes, NOTE_WARNING, "%s is used, and not %s", camera->path,
                  files->cause.message);
    return true;
}

/* If there is only a colour camera, the depth is assumed to be registered to it. */
bool load_camera_files(Recording *recording, const CameraFiles *files, Notes *notes, Error *error)
{
    const CameraFile *camera = camera_files_best(files), *color = &files->found[FOR_COLOR];
    const char *extrinsics = files->found[FOR_EXTRINSICS].path;
    bool has_both = color->path && color != camera && color->is_named == camera->is_named;
    if (!has_both && (camera->conflicting || name_parse(camera->path).number_count > 0)) {
        bool is_used;
        bool ok = try_file_for_each_frame(recording, camera->path, &is_used, notes, error);
        if (!ok || is_used)
            return ok;
    }
    if (!check_rivals(files, has_both, notes, error))
        return false;
    const char *chosen = pick_by_folder(recording, camera->path, error);
    if (!chosen || !load_camera_file(recording, chosen, notes, error))
        return false;
    if (has_both && !load_color_file(recording, color->path, notes, error))
        return false;
    camera_assume_size_by_name(recording->calibration.depth.modes, camera->path);
    return !has_both || !extrinsics || load_extrinsics_file(recording, extrinsics, notes, error);
}
