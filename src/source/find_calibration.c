#include "source/find_calibration.h"

#include <stdlib.h>
#include <string.h>

#include "base/words.h"
#include "camera/load.h"
#include "source/bop.h"
#include "source/camera_files.h"

static bool overlay_file(Recording *recording, const char *path, int purpose, Notes *notes,
                         Error *error)
{
    Calibration found;
    if (!(purpose == FOR_COLOR ? calibration_load_color : calibration_load)(path, &found, notes,
                                                                            error))
        return false;
    calibration_overlay(&recording->calibration, &found);
    return recording_note_file(recording, "", path, error) != NULL;
}

/* ScanNet's two images share one viewpoint; its matrices state no image size. */
static bool read_scannet(Recording *recording, const char *folder, Notes *notes, Error *error)
{
    Calibration *calibration = &recording->calibration;
    const char *depth = recording_note_file(recording, folder, "intrinsic_depth.txt", error);
    const char *color = recording_note_file(recording, folder, "intrinsic_color.txt", error);
    const char *extrinsics = recording_note_file(recording, folder, "extrinsic_depth.txt", error);
    if (!depth || !color || !extrinsics ||
        !overlay_file(recording, depth, FOR_DEPTH, notes, error) ||
        (path_exists(color) && !overlay_file(recording, color, FOR_COLOR, notes, error)))
        return false;
    camera_assume_size(calibration->depth.modes, 640, 480);
    camera_assume_size(calibration->color.modes, 1296, 968);
    calibration->depth_scale = 1000;
    calibration->has_extrinsics = calibration->color.count > 0;
    calibration->depth_to_color = transform_identity();
    Transform stated;
    if (path_exists(extrinsics) && (!calibration_load_extrinsics(extrinsics, &stated, error) ||
                                    transform_distance(&stated) > 0))
        notes_add(notes, NOTE_WARNING,
                  "%s is not the identity and is not used; give --extrinsics if it applies",
                  extrinsics);
    return true;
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

/* If there is only a colour camera, the depth is assumed to be registered to it. */
static bool use_camera_files(Recording *recording, const CameraFiles *files, Notes *notes,
                             Error *error)
{
    const CameraFile *camera = camera_files_best(files), *color = &files->found[FOR_COLOR];
    const CameraFile *extrinsics = &files->found[FOR_EXTRINSICS];
    bool has_both = color->path && color != camera && color->is_named == camera->is_named;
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
    /* Stray Scanner's matrix is for its 1920x1440 colour video, not its depth images. */
    if (words_match(path_name(camera->path), "camera_matrix.csv"))
        camera_assume_size(calibration->depth.modes, 1920, 1440);
    if (!has_both || !extrinsics->path)
        return true;
    calibration->has_extrinsics = true;
    return recording_note_file(recording, "", extrinsics->path, error) &&
           calibration_load_extrinsics(extrinsics->path, &calibration->depth_to_color, error);
}

/* PCL's grabber writes frame_TIME.xml beside each frame_TIME_depth image. */
static bool find_pcl_cameras(Recording *recording)
{
    bool found = false;
    for (FrameInfo *frame = recording->frames; frame < recording->frames + recording->count;
         frame++) {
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
    const Entry *bop = entries_find(&folder->entries, BOP_CAMERA_FILE);
    const Entry *scannet = entries_find(&folder->entries, "intrinsic");
    search->is_found = true;
    if (bop)
        return recording_note_file(recording, "", bop->path, error) &&
               bop_read_cameras(recording, bop->path, error);
    if (scannet)
        return read_scannet(recording, scannet->path, search->notes, error);
    if (entries_find(&folder->entries, "calib_ir.yaml"))
        return overlay_file(recording, folder->path, FOR_DEPTH, search->notes, error);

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
        return use_camera_files(recording, &files, search->notes, error);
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
    for (FrameInfo *frame = recording->frames; frame < recording->frames + recording->count;
         frame++) {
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
    FOR_EACH_ENTRY (entry, &recording->folders[recording->folder_count - 1].entries)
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
    search->is_found = find_pcl_cameras(recording);
    for (int i = recording->folder_count - 1; i >= 0 && !search->is_found; i--)
        if (!read_own_folder(search, &recording->folders[i], error))
            return false;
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
