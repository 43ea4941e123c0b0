/* ScanNet's Python exporter writes intrinsic/. Its C++ exporter and 3RScan write _info.txt. */
#include "base/file.h"
#include "camera/load.h"
#include "discover/app.h"

static const Entry *find_matrices(const SearchFolder *folder)
{
    const Entry *matrices = entries_find(&folder->entries, "intrinsic");
    Path depth;
    if (!matrices || !path_join(&depth, matrices->path, "intrinsic_depth.txt", &(Error){0}))
        return NULL;
    return path_exists(depth.text) ? matrices : NULL;
}

static bool recognises(const SearchFolder *folder, Node *document)
{
    (void)document;
    const Entry *info = entries_find(&folder->entries, "_info.txt");
    char start[1024];
    return find_matrices(folder) || (info && file_peek(info->path, start, sizeof start) &&
                                     strcasestr(start, "m_depthShift"));
}

/* ScanNet's two images share one viewpoint; its matrices state no image size. */
static bool read_matrices(Recording *recording, const char *folder, Notes *notes, Error *error)
{
    Calibration *calibration = &recording->calibration, second = {0};
    const char *depth = recording_note_file(recording, folder, "intrinsic_depth.txt", error);
    const char *color = recording_note_file(recording, folder, "intrinsic_color.txt", error);
    const char *extrinsics = recording_note_file(recording, folder, "extrinsic_depth.txt", error);
    if (!depth || !color || !extrinsics || !calibration_load(depth, calibration, notes, error) ||
        (path_exists(color) && !calibration_load_color(color, &second, notes, error)))
        return false;
    calibration_overlay(calibration, &second);
    camera_assume_size(calibration->depth.modes, 640, 480);
    camera_assume_size(calibration->color.modes, 1296, 968);
    calibration->depth_scale = 1000;
    calibration->has_extrinsics = calibration->color.count > 0;
    calibration->color_from_depth = transform_identity();
    Transform stated;
    if (path_exists(extrinsics) &&
        (!extrinsics_load(extrinsics, &stated, notes, error) || transform_distance(&stated) > 0))
        notes_doubt(notes, STATED_EXTRINSICS,
                    "%s is not the identity, and does not say where it leads; give --extrinsics",
                    extrinsics);
    return true;
}

static bool read_cameras(Recording *recording, bool *is_found, Notes *notes, Error *error)
{
    (void)is_found;
    const Entry *matrices = find_matrices(recording->app_folder);
    const Entry *info = entries_find(&recording->app_folder->entries, "_info.txt");
    bool ok = matrices ? read_matrices(recording, matrices->path, notes, error)
                       : recording_note_file(recording, "", info->path, error) &&
                             calibration_load(info->path, &recording->calibration, notes, error);
    recording->calibration.states_views = true;
    return ok;
}

const App scannet_app = {.name = "ScanNet", .recognises = recognises, .read_cameras = read_cameras};
