#include "recording/sidecars.h"

#include <stdlib.h>
#include <string.h>

#include "recording/bop.h"

#define CALIBRATION_SUFFIXES "json|yaml|yml|txt|csv"

/* At most one file each: for the depth camera or the whole rig, for colour, and between them. */
enum { FOR_DEPTH, FOR_COLOR, FOR_EXTRINSICS, PURPOSES };

static int purpose_of(const Entry *entry)
{
    if (entry->is_folder || !name_has_suffix(entry->path, CALIBRATION_SUFFIXES) ||
        entry->words & WORD_POSE)
        return -1;
    if (entry->words & WORD_EXTRINSICS)
        return !entry->has_number ? FOR_EXTRINSICS : -1;
    if (!(entry->words & WORD_CAMERA) && !name_is(path_name(entry->path), "K.txt"))
        return -1;
    return entry->words & WORD_COLOR ? FOR_COLOR : FOR_DEPTH;
}

static bool overlay(Recording *recording, const char *path, int purpose, Error *error)
{
    Calibration found;
    if (!(purpose == FOR_COLOR ? calibration_load_color : calibration_load)(path, &found, error))
        return false;
    calibration_overlay(&recording->calibration, &found);
    return true;
}

/* A path that lasts as long as the recording. NULL on failure. */
static const char *file_in(Recording *recording, const char *folder, const char *name, Error *error)
{
    Entry entry;
    return entry_make(&entry, folder, name, &recording->strings, error) ? entry.path : NULL;
}

/* ScanNet's two images share one viewpoint; its matrices state no image size. */
static bool read_scannet(Recording *recording, const char *folder, Notes *notes, Error *error)
{
    Calibration *calibration = &recording->calibration;
    const char *depth = file_in(recording, folder, "intrinsic_depth.txt", error);
    const char *color = file_in(recording, folder, "intrinsic_color.txt", error);
    const char *between = file_in(recording, folder, "extrinsic_depth.txt", error);
    if (!depth || !color || !between || !overlay(recording, depth, FOR_DEPTH, error) ||
        (path_exists(color) && !overlay(recording, color, FOR_COLOR, error)))
        return false;
    camera_assume_size(calibration->depth.modes, 640, 480);
    camera_assume_size(calibration->color.modes, 1296, 968);
    calibration->depth_scale = 1000;
    calibration->has_extrinsics = calibration->color.count > 0;
    calibration->depth_to_color = transform_identity();
    Transform stated;
    if (path_exists(between) &&
        (!calibration_load_extrinsics(between, &stated, error) || transform_distance(&stated) > 0))
        notes_add(notes, NOTE_WARNING,
                  "%s is not the identity and is not used; give --extrinsics if it applies",
                  between);
    return true;
}

static bool read_named_files(Recording *recording, const Place *place, bool *found, Error *error)
{
    const Entry *files[PURPOSES] = {0};
    FOR_EACH_ENTRY (entry, &place->entries) {
        int purpose = purpose_of(entry);
        if (purpose >= 0 && files[purpose])
            return fail(error, "%s and %s: either could be the calibration; choose with --camera",
                        files[purpose]->path, entry->path);
        if (purpose >= 0)
            files[purpose] = entry;
    }
    *found = files[FOR_DEPTH] || files[FOR_COLOR];
    /* With a colour camera alone, the depth was registered to it. */
    if (!files[FOR_DEPTH])
        return !*found || overlay(recording, files[FOR_COLOR]->path, FOR_DEPTH, error);

    Calibration *calibration = &recording->calibration;
    if (!overlay(recording, files[FOR_DEPTH]->path, FOR_DEPTH, error) ||
        (files[FOR_COLOR] && !overlay(recording, files[FOR_COLOR]->path, FOR_COLOR, error)))
        return false;
    /* Stray Scanner's matrix is for its video. */
    if (name_is(path_name(files[FOR_DEPTH]->path), "camera_matrix.csv"))
        camera_assume_size(calibration->depth.modes, 1920, 1440);
    if (!files[FOR_COLOR] || !files[FOR_EXTRINSICS])
        return true;
    calibration->has_extrinsics = true;
    return calibration_load_extrinsics(files[FOR_EXTRINSICS]->path, &calibration->depth_to_color,
                                       error);
}

/* PCL's grabber writes frame_TIME.xml beside each frame_TIME_depth image. */
static bool find_pcl_cameras(Recording *recording)
{
    bool found = false;
    for (Frame *frame = recording->frames; frame < recording->frames + recording->count; frame++) {
        const char *path = frame->depth.path, *end = strstr(path_name(path), "_depth.tif");
        Error ignored;
        Path file;
        if (end && strncmp(path_name(path), "frame_", 6) == 0 &&
            path_format(&file, &ignored, "%.*s.xml", (int)(end - path), path) &&
            path_exists(file.text))
            frame->camera_file = pool_format(&recording->strings, &ignored, "%s", file.text);
        found |= frame->camera_file != NULL;
    }
    return found;
}

/* Replica and 7-Scenes keep one calibration above several sequences. */
static bool read_shared_file(Recording *recording, Error *error)
{
    const Place *outer = recording->places;
    Path real;
    if (!realpath(outer->path, real.text))
        return true;
    bool is_replica = entries_named(&outer->entries, "results|traj.txt") != NULL;
    if (!is_replica && strncmp(path_name(real.text), "seq-", 4) != 0)
        return true;
    Path above = path_folder(real.text);
    const char *path = file_in(recording, above.text,
                               is_replica ? "cam_params.json" : "camera-intrinsics.txt", error);
    return path && (!path_exists(path) || overlay(recording, path, FOR_DEPTH, error));
}

bool sidecars_find_calibration(Recording *recording, Notes *notes, Error *error)
{
    if (find_pcl_cameras(recording))
        return true;
    for (int i = recording->place_count - 1; i >= 0; i--) {
        const Place *place = &recording->places[i];
        const Entry *bop = entries_named(&place->entries, BOP_CAMERA_FILE);
        const Entry *scannet = entries_named(&place->entries, "intrinsic");
        if (bop)
            return bop_read_cameras(recording, bop->path, error);
        if (scannet)
            return read_scannet(recording, scannet->path, notes, error);
        if (entries_named(&place->entries, "calib_ir.yaml"))
            return overlay(recording, place->path, FOR_DEPTH, error);
        bool found = false;
        if (!read_named_files(recording, place, &found, error))
            return false;
        if (found)
            return true;
    }
    return read_shared_file(recording, error);
}
