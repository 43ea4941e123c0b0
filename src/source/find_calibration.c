#include "source/find_calibration.h"

#include <stdlib.h>
#include <string.h>

#include "base/words.h"
#include "camera/fit.h"
#include "camera/load.h"
#include "camera/spellings.h"
#include "source/app.h"
#include "source/camera_files.h"

static bool overlay_file(Recording *recording, const char *path, int purpose, Notes *notes,
                         Error *error)
{
    Calibration found, whole;
    if (!(purpose == FOR_COLOR ? calibration_load_color : calibration_load)(path, &found, notes,
                                                                            error) ||
        (purpose == FOR_COLOR && !calibration_load(path, &whole, &(Notes){0}, error)))
        return false;
    if (purpose == FOR_COLOR && recording->calibration.depth_scale == 0) {
        found.depth_scale = whole.depth_scale;
        found.scale_origin = whole.scale_origin;
    }
    calibration_overlay(&recording->calibration, &found);
    return recording_note_file(recording, "", path, error) != NULL;
}

static void warn_of_passed_over(const char *path, const char *used, Notes *notes)
{
    if (path)
        notes_add(notes, NOTE_WARNING,
                  "%s holds a camera too, and is passed over for %s; choose with --camera", path,
                  used);
}

static bool fail_ambiguous(const char *first, const char *second, Error *error)
{
    return fail(error, "%s and %s: either could be the calibration; choose with --camera", first,
                second);
}

/* Files such as intrinsics/0007.txt hold a camera each. They count if no frame is left without. */
static bool use_file_for_each_frame(Recording *recording, const char *example, bool *is_used,
                                    Notes *notes, Error *error)
{
    Path folder = path_folder(example);
    Entry like;
    Entries all = {0}, files = {0};
    Series names = {0};
    bool ok = entry_make(&like, "", example, &recording->strings, error) &&
              entries_read_folder(&all, folder.text, &recording->strings, error);
    FOR_EACH_ENTRY (entry, &all)
        if (ok && entry->series == like.series)
            ok = entries_add(&files, *entry, error);
    const Entry **partners = NULL;
    ok = ok && series_read(&names, &files, error) &&
         (partners = recording_join(recording, &names, folder.text, 0, &(Notes){0}, error));
    *is_used = ok && files.count > 1;
    FOR_EACH_FRAME (frame, recording)
        *is_used = *is_used && partners[frame->position];
    for (size_t i = 0; *is_used && i < recording->count; i++)
        recording->frames[i].camera.file = partners[recording->frames[i].position]->path;
    if (*is_used)
        notes_add(notes, NOTE_INFO, "each frame has a camera of its own: %s goes with %s",
                  recording->frames->depth.name, recording->frames->camera.file);
    free(partners);
    series_free(&names);
    entries_free(&files);
    entries_free(&all);
    return ok;
}

/* If there is only a colour camera, the depth is assumed to be registered to it. */
static bool use_camera_files(Recording *recording, const CameraFiles *files, Notes *notes,
                             Error *error)
{
    const CameraFile *camera = camera_files_best(files), *color = &files->found[FOR_COLOR];
    const CameraFile *extrinsics = &files->found[FOR_EXTRINSICS];
    bool has_both = color->path && color != camera && color->is_named == camera->is_named;
    bool is_each = false;
    if (camera->conflicting && !has_both &&
        !use_file_for_each_frame(recording, camera->path, &is_each, notes, error))
        return false;
    if (is_each)
        return true;
    const CameraFile *used[] = {camera, color, extrinsics};
    for (int i = 0; i < (has_both ? PURPOSES : 1); i++) {
        if (used[i]->conflicting)
            return fail_ambiguous(used[i]->path, used[i]->conflicting, error);
        warn_of_passed_over(used[i]->lower_ranked, used[i]->path, notes);
    }
    if (!has_both)
        warn_of_passed_over(files->found[camera == color ? FOR_DEPTH : FOR_COLOR].path,
                            camera->path, notes);
    if (files->unreadable_is_named)
        camera_files_warn_of_unreadable(files, false, notes);

    Calibration *calibration = &recording->calibration;
    if (!overlay_file(recording, camera->path, FOR_DEPTH, notes, error) ||
        (has_both && !overlay_file(recording, color->path, FOR_COLOR, notes, error)))
        return false;
    camera_assume_size_by_name(calibration->depth.modes, camera->path);
    if (!has_both || !extrinsics->path)
        return true;
    calibration->has_extrinsics = true;
    if (!recording_note_file(recording, "", extrinsics->path, error) ||
        !calibration_load_extrinsics(extrinsics->path, &calibration->depth_to_color, error))
        return false;
    if (words_contain(words_squeeze(path_name(extrinsics->path)).text, COLOR_TO_DEPTH_WORDS))
        calibration->depth_to_color = transform_inverse(&calibration->depth_to_color);
    return true;
}

/* PCL's grabber writes frame_TIME.xml beside each frame_TIME_depth image. */
static bool find_pcl_cameras(Recording *recording)
{
    bool found = false;
    FOR_EACH_FRAME (frame, recording) {
        const char *path = frame->depth.path, *end = strstr(path_name(path), "_depth.tif");
        Error ignored;
        Path file;
        if (end && starts_with(path_name(path), "frame_") &&
            path_format(&file, &ignored, "%.*s.xml", (int)(end - path), path) &&
            path_exists(file.text))
            frame->camera.file = pool_format(&recording->strings, &ignored, "%s", file.text);
        found |= frame->camera.file != NULL;
    }
    return found;
}

typedef struct {
    Recording *recording;
    /* Accept a camera in a file of any name. False if the user or dataset gave the camera. */
    bool by_content;
    bool camera_given, is_found;
    Notes *notes;
} Search;

static bool read_own_folder(Search *search, const SearchFolder *folder, Error *error)
{
    Recording *recording = search->recording;
    const App *app = folder == recording->app_folder ? recording->app : NULL;
    search->is_found = app && app->read_cameras;
    if (search->is_found && !app->read_cameras(recording, &search->is_found, search->notes, error))
        return false;
    if (search->is_found)
        return true;
    if (entries_find(&folder->entries, "calib_ir.yaml")) {
        search->is_found = true;
        return overlay_file(recording, folder->path, FOR_DEPTH, search->notes, error);
    }

    CameraFiles files;
    if (!camera_files_find(&files, folder->path, false, &recording->strings, error))
        return false;
    const CameraFile *camera = camera_files_best(&files);
    if (files.lens_or_scale_file && !search->camera_given)
        notes_add(
            search->notes, NOTE_WARNING,
            "%s is not read; if it applies, give its numbers as --distortion or --depth-scale",
            files.lens_or_scale_file);
    if (files.unreadable_is_named && !files.found[files.unreadable_purpose].path) {
        *error = files.cause;
        return files.other_unreadable &&
               fail_ambiguous(files.unreadable, files.other_unreadable, error);
    }
    search->is_found = camera && (camera->is_named || search->by_content);
    if (search->is_found) {
        recording->calibration_may_be_foreign = !camera->is_named;
        bool ok = use_camera_files(recording, &files, search->notes, error);
        if (ok && files.mentions_scale && !files.lens_or_scale_file &&
            recording->calibration.depth_scale == 0)
            notes_add(
                search->notes, NOTE_INFO,
                "%s speaks of a depth scale, and is not read; if it applies, give --depth-scale",
                files.mentions_scale);
        return ok;
    }
    if (camera && !search->camera_given)
        warn_of_passed_over(camera->path,
                            recording->calibration.depth.count ? recording->calibration.depth.source
                                                               : "--focal",
                            search->notes);
    if (search->by_content)
        camera_files_warn_of_unreadable(&files, false, search->notes);
    return true;
}

static void forget_calibration(Recording *recording)
{
    recording->calibration = recording->layout_calibration;
    recording->calibration_may_be_foreign = false;
    FOR_EACH_FRAME (frame, recording) {
        frame->camera.stated_in = NULL;
        frame->problem = NULL;
    }
}

/* A calibration here may belong to another recording, so an error in it is only a warning. */
static bool read_nearby_folder(Search *search, const char *folder, bool is_above, Error *error)
{
    Recording *recording = search->recording;
    CameraFiles files;
    if (!camera_files_find(&files, folder, search->is_found, &recording->strings, error))
        return false;
    const CameraFile *camera = camera_files_best(&files);
    if (search->is_found) {
        if (camera && camera->hash != camera_files_hash(&recording->calibration))
            warn_of_passed_over(camera->path, recording->calibration.depth.source, search->notes);
    } else if (!camera) {
        camera_files_warn_of_unreadable(&files, is_above, search->notes);
    } else if (use_camera_files(recording, &files, search->notes, error)) {
        notes_add(search->notes, NOTE_INFO, "the camera is taken from %s", camera->path);
        search->is_found = recording->calibration_may_be_foreign = true;
    } else if (error->kind == ERROR_INPUT) {
        forget_calibration(recording);
        notes_add(search->notes, NOTE_WARNING, "a calibration nearby is not used: %s",
                  error->message);
    } else {
        return false;
    }
    return true;
}

static bool is_own_folder(const Recording *recording, const char *folder)
{
    for (int i = 0; i < recording->folder_count; i++)
        if (path_is_same_file(recording->folders[i].path, folder))
            return true;
    return false;
}

/* Searches the depth images' folder, then any such as calib/, then the colour images' folder. */
static bool read_subfolders(Search *search, Error *error)
{
    const Recording *recording = search->recording;
    const FrameInfo *first = recording->frames;
    Path depth = path_folder(first->depth.path);
    Path color = path_folder(first->color.path ? first->color.path : first->depth.path);
    bool ok = is_own_folder(recording, depth.text) ||
              read_nearby_folder(search, depth.text, false, error);
    for (int i = recording->folder_count - 1;
         i >= 0 && (i + 1 == recording->folder_count || !search->is_found); i--)
        FOR_EACH_ENTRY (entry, &recording->folders[i].entries)
            if (entry->is_folder &&
                (entry->words & WORD_CAMERA ||
                 words_contain(path_name(entry->path), "camera|calib|config|meta|param")))
                ok = ok && read_nearby_folder(search, entry->path, false, error);
    return ok && (strcmp(color.text, depth.text) == 0 || is_own_folder(recording, color.text) ||
                  read_nearby_folder(search, color.text, false, error));
}

static bool read_folder_above(Search *search, Error *error)
{
    Recording *recording = search->recording;
    const SearchFolder *outer = recording->folders;
    Path real, shared;
    if (!realpath(outer->path, real.text))
        return true;
    /* Replica and 7-Scenes keep one calibration above several sequences. */
    Path above = path_folder(real.text);
    bool is_replica = entries_find(&outer->entries, "results|traj.txt") != NULL;
    if (!path_join(&shared, above.text, is_replica ? "cam_params.json" : "camera-intrinsics.txt",
                   error))
        return false;
    if ((is_replica || starts_with(path_name(real.text), "seq-")) && path_exists(shared.text)) {
        const char *path = pool_format(&recording->strings, error, "%s", shared.text);
        return path && overlay_file(recording, path, FOR_DEPTH, search->notes, error);
    }
    if (!search->by_content)
        return true;
    static const char *const subfolders[] = {"", "calib", "calibration", "intrinsic", "intrinsics"};
    for (size_t i = 0; i < COUNT_OF(subfolders) && !search->is_found; i++)
        if (!path_join(&shared, above.text, subfolders[i], error) ||
            !read_nearby_folder(search, shared.text, true, error))
            return false;
    return true;
}

static bool search_everywhere(Search *search, Error *error)
{
    Recording *recording = search->recording;
    search->is_found = recording->frames->camera.file || find_pcl_cameras(recording);
    for (int i = recording->folder_count - 1; i >= 0 && !search->is_found; i--)
        if (!read_own_folder(search, &recording->folders[i], error))
            return false;
    /* The user's camera serves the frames for which the app states none. */
    FOR_EACH_FRAME (frame, recording)
        frame->problem = search->camera_given ? NULL : frame->problem;
    return (search->is_found || !search->by_content || read_subfolders(search, error)) &&
           (search->is_found || read_folder_above(search, error));
}

bool find_calibration(Recording *recording, bool camera_given, bool focal_given, Notes *notes,
                      Error *error)
{
    const Calibration *implied = &recording->layout_calibration;
    bool is_known = implied->depth.count && implied->scale_origin != SCALE_FROM_LAYOUT;
    Search search = {recording, !camera_given && !focal_given && !is_known, camera_given,
                     .notes = notes};
    recording->calibration = *implied;
    if (search_everywhere(&search, error))
        return true;
    if (!camera_given || error->kind == ERROR_FATAL)
        return false;
    forget_calibration(recording);
    notes_add(notes, NOTE_WARNING, "the recording's own calibration is not used: %s",
              error->message);
    return true;
}
