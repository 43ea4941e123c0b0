/*
 * The search ends at the first of these that yields a camera:
 *   1. files that come with each frame;
 *   2. the recording's own folders, innermost first, by their app's rules or by camera_files.h;
 *   3. its subfolders;
 *   4. the folder above, which other recordings may share;
 *   5. a file in 2 or 3 that holds poses too, or states only a field of view.
 */
#include "discover/find_calibration.h"

#include <stdlib.h>
#include <string.h>

#include "discover/apps.h"
#include "discover/load_cameras.h"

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
    bool may_be_foreign; /* it was found in the folder above, so may be another camera's */
    Notes *notes;
    const char *scale_file; /* these two are as in CameraFiles, for all folders so far */
    double depth_scale;
    CameraFile last_resort;
    const SourceChoices *choices;
} Search;

static bool find_files(Search *search, CameraFiles *files, const char *folder, NameRule rule,
                       Error *error)
{
    Recording *recording = search->recording;
    const Entries *overview = NULL;
    bool is_listed = recording->is_excerpt || recording->camera_name;
    for (int i = 0; is_listed && i < recording->folder_count; i++)
        if (strcmp(recording->folders[i].path, folder) == 0)
            overview = &recording->folders[i].entries;
    if (!camera_files_find(files, folder, overview, rule, &recording->strings, error))
        return false;
    if (!search->last_resort.path && rule == NAMES_OF_NO_OTHER_DEVICE)
        search->last_resort = files->last_resort;
    if (!search->is_found) {
        search->scale_file = search->scale_file ? search->scale_file : files->scale_file;
        search->depth_scale = search->depth_scale > 0 ? search->depth_scale : files->depth_scale;
    }
    return true;
}

/* A file that is plainly meant as the calibration must load, unless another takes its place. */
static bool check_unreadable(const CameraFiles *files, bool is_replaced, Error *error)
{
    bool is_needed = files->unreadable_is_named ? !files->found[files->unreadable_purpose].path
                                                : files->unreadable && !is_replaced;
    if (!is_needed)
        return true;
    if (files->other_unreadable)
        return fail_two_calibrations(files->unreadable, files->other_unreadable, error);
    *error = files->cause;
    return false;
}

/* Loads a folder's camera, if it has one that counts. `is_nearby` adds a note on where it lies. */
static bool use_files(Search *search, const CameraFiles *files, bool is_nearby, Error *error)
{
    const Sensor *depth = &search->recording->calibration.depth;
    const CameraFile *camera = camera_files_best(files);
    if (!check_unreadable(files, camera || !search->by_content, error))
        return false;
    if (camera && (camera->is_named || search->by_content)) {
        if (!load_camera_files(search->recording, files, search->notes, error))
            return false;
        search->is_found = true;
        if (is_nearby)
            notes_add(search->notes, NOTE_DETAIL, "the camera is taken from %s", camera->path);
    } else if (camera && !search->camera_given) {
        warn_of_passed_over(camera->path, depth->count ? depth->source : "--focal", search->notes);
    }
    if (files->lens_file && !lens_distorts(&depth->modes->lens) && !search->camera_given)
        notes_doubt(search->notes, STATED_LENS,
                    "%s seems to hold the lens, and is not read; give its numbers as --distortion",
                    files->lens_file);
    return true;
}

static bool read_own_folder(Search *search, const SearchFolder *folder, Error *error)
{
    Recording *recording = search->recording;
    const App *app = folder == recording->app_folder ? recording->app : NULL;
    if (app && app->read_cameras) {
        search->is_found = true;
        bool ok = app->read_cameras(recording, &search->is_found, search->notes, error);
        if (!ok || search->is_found)
            return ok;
    }
    if (entries_find(&folder->entries, "calib_ir.yaml")) { /* iai_kinect2 fills a whole folder */
        search->is_found = true;
        return load_camera_file(recording, folder->path, search->notes, error);
    }
    CameraFiles files;
    return find_files(search, &files, folder->path, NAMES_OF_NO_OTHER_DEVICE, error) &&
           (app || app_check_unrecognised(folder, error)) &&
           use_files(search, &files, false, error);
}

/* Reads a subfolder or a shared folder. Once a camera is found, it only warns of different ones. */
static bool read_nearby_folder(Search *search, const char *folder, NameRule rule, Error *error)
{
    const Calibration *calibration = &search->recording->calibration;
    CameraFiles files;
    if (!find_files(search, &files, folder, rule, error))
        return false;
    if (!search->is_found)
        return use_files(search, &files, true, error);
    const CameraFile *camera = camera_files_best(&files);
    if (camera && camera->hash != camera_files_hash(calibration))
        warn_of_passed_over(camera->path, calibration->depth.source, search->notes);
    return true;
}

static bool read_image_folder(Search *search, const char *folder, Error *error)
{
    for (int i = 0; i < search->recording->folder_count; i++)
        if (path_is_same_file(search->recording->folders[i].path, folder))
            return true; /* read_own_folder has read it */
    return read_nearby_folder(search, folder, NAMES_OF_NO_OTHER_DEVICE, error);
}

/* Reads the subfolders with names such as calib/ or config/. */
static bool read_camera_folders(Search *search, const SearchFolder *folder, Error *error)
{
    FOR_EACH_ENTRY (entry, &folder->entries) {
        bool is_named =
            entry->roles & NAMED_CAMERA || name_has_role(entry->path, AS_HINT, NAMED_CAMERA);
        if (!is_named || !(entry->is_folder || entry_is_lost_folder(entry)))
            continue;
        if (!entry_check_link(entry, error) ||
            !read_nearby_folder(search, entry->path, NAMES_OF_NO_OTHER_DEVICE, error))
            return false;
    }
    return true;
}

/* Searches the depth images' folder, then any such as calib/, then the colour images' folder. */
static bool read_subfolders(Search *search, Error *error)
{
    const Recording *recording = search->recording;
    const FrameInfo *first = recording->frames;
    Path depth = path_folder(first->depth.path);
    Path color = path_folder(first->color.path ? first->color.path : first->depth.path);
    if (!read_image_folder(search, depth.text, error))
        return false;
    for (int i = recording->folder_count - 1; i >= 0; i--) {
        if (!read_camera_folders(search, &recording->folders[i], error))
            return false;
        if (search->is_found)
            break;
    }
    return strcmp(color.text, depth.text) == 0 || read_image_folder(search, color.text, error);
}

/* A calibration that other recordings share is taken only if its name ties it to these frames. */
static bool read_shared_folder(Search *search, const char *folder, Error *error)
{
    Recording *recording = search->recording;
    CameraFiles others;
    if (!read_nearby_folder(search, folder, NAMES_OF_DEPTH_CAMERA, error))
        return false;
    search->may_be_foreign = search->is_found;
    if (search->is_found)
        return true;
    if (!camera_files_find(&others, folder, NULL, NAMES_OF_ANY_CAMERA, &recording->strings, error))
        return false;
    const CameraFile *camera = camera_files_best(&others);
    if (camera)
        notes_doubt(search->notes, 0,
                    "%s may be these frames' calibration, or another camera's; give it or kinect "
                    "as --camera",
                    camera->path);
    return true;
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
        search->last_resort.path = NULL;
        return path && load_camera_file(recording, path, search->notes, error);
    }
    if (!search->by_content)
        return true;
    static const char *const subfolders[] = {"", "calib", "calibration", "intrinsic", "intrinsics"};
    for (size_t i = 0; i < COUNT_OF(subfolders) && !search->is_found; i++)
        if (!path_join(&shared, above.text, subfolders[i], error) ||
            !read_shared_folder(search, shared.text, error))
            return false;
    return true;
}

/* The cameras in a table of poses may all differ. If its poses are used, each frame gets its own.
 */
static bool use_last_resort(Search *search, Error *error)
{
    const CameraFile *file = &search->last_resort;
    const char *given = search->choices->poses.path;
    bool is_used_for_poses =
        search->choices->wants_poses &&
        (given ? path_is_same_file(given, file->path) : name_parse(file->path).roles & NAMED_POSE);
    if ((file->is_pose_table && is_used_for_poses) ||
        use_files(search, &(CameraFiles){.found = {*file}}, true, error))
        return true;
    return file->is_pose_table &&
           error_append(error, "; for each frame's own camera and pose, give --poses %s",
                        file->path);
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
    if (!search->is_found && search->by_content && !read_subfolders(search, error))
        return false;
    if (!search->is_found && !read_folder_above(search, error))
        return false;
    return search->is_found || !search->by_content || !search->last_resort.path ||
           use_last_resort(search, error);
}

static void forget_calibration(Recording *recording)
{
    recording->calibration = recording->layout_calibration;
    FOR_EACH_FRAME (frame, recording) {
        frame->camera.stated_in = NULL;
        frame->problem = NULL;
    }
}

static bool states_unit(const Calibration *calibration)
{
    return calibration->depth_scale > 0 && calibration->scale_origin != SCALE_ASSUMED;
}

/* Searches everywhere for the depth's unit, which still applies when the user gives the camera. */
static void find_unit_alone(Search *search)
{
    Recording *recording = search->recording;
    if (search->depth_scale == 0 && !search->is_found) {
        Search wider = {.recording = recording,
                        .by_content = true,
                        .camera_given = search->camera_given,
                        .choices = search->choices,
                        .notes = &(Notes){0}};
        search_everywhere(&wider, &(Error){0});
        search->depth_scale = wider.depth_scale;
        search->scale_file = wider.scale_file;
        forget_calibration(recording);
        FOR_EACH_FRAME (frame, recording)
            frame->camera.file = NULL;
    }
    if (search->depth_scale > 0) {
        recording->calibration.depth_scale = search->depth_scale;
        recording->calibration.scale_origin = SCALE_FROM_FILE;
    }
}

static void offer_fallback(Recording *recording, bool is_optional)
{
    Calibration *fallback = &recording->layout_calibration;
    if (is_optional) {
        fallback->depth_scale = recording->calibration.depth_scale;
        fallback->scale_origin = recording->calibration.scale_origin;
    }
    FOR_EACH_FRAME (frame, recording) {
        frame->camera.fallback = fallback;
        frame->camera.is_optional = is_optional;
    }
}

bool find_calibration(Recording *recording, const SourceChoices *choices, Notes *notes,
                      Error *error)
{
    const Calibration *implied = &recording->layout_calibration;
    bool is_known = implied->depth.count && implied->scale_origin != SCALE_ASSUMED;
    bool is_optional =
        choices->camera_given || choices->focal_given || choices->stated & STATED_AS_GIVEN;
    Notes own = {0};
    Search search = {.recording = recording,
                     .by_content = !choices->camera_given && !choices->focal_given && !is_known,
                     .camera_given = choices->camera_given,
                     .choices = choices,
                     .notes = &own};
    recording->calibration = *implied;
    if (!search_everywhere(&search, error)) {
        if (!is_optional || error->kind == ERROR_FATAL)
            return false;
        forget_calibration(recording);
        search.is_found = false;
        own.count = 0;
        notes_add(&own, NOTE_WARNING, "the recording's own calibration is not used: %s",
                  error->message);
    }
    if (!notes_settle(&own, choices->stated | (is_optional ? STATED_AS_GIVEN : 0), error))
        return false;
    notes_add_all(notes, &own);
    if (is_optional && !states_unit(&recording->calibration) && !(choices->stated & STATED_UNIT))
        find_unit_alone(&search);
    if (search.scale_file && !states_unit(&recording->calibration))
        notes_doubt(notes, STATED_UNIT,
                    "%s seems to state the depth's unit, and is not read; give --depth-scale",
                    search.scale_file);
    if (is_optional || search.may_be_foreign)
        offer_fallback(recording, is_optional);
    return true;
}
