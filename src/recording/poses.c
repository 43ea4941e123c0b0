#include "recording/poses.h"

#include <stdlib.h>

#include "pose/load.h"
#include "recording/join_poses.h"
#include "recording/pose_cameras.h"

/* The kinds of file that a search takes. Each list of a frame's files is tried in turn. */
typedef struct {
    const char *frame_suffixes[4];
    const char *trajectory_suffixes;
} FileKinds;

/* Other kinds are sought only if there is no text, as people keep copies and other data in them. */
static const FileKinds text_files = {{"txt"}, "txt|log|csv|json|tum|freiburg"};
static const FileKinds other_files = {{"npy", "npz", "json", "yaml|yml|xml"}, "npy|npz|traj"};
static const char *const folder_suffixes[] = {"txt|csv", "npy", "npz", "json", "yaml|yml|xml"};

static bool is_trajectory(const Entry *entry, const FileKinds *kinds)
{
    bool is_named = entry->roles & NAMED_POSE ||
                    words_match_suffix(entry->path, "log|freiburg|traj") ||
                    (kinds == &other_files && name_has_role(entry->path, AS_FRAGMENT, NAMED_POSE));
    return is_named && !entry->is_folder &&
           words_match_suffix(entry->path, kinds->trajectory_suffixes);
}

static bool gather_frame_poses(Poses *poses, const Entries *entries, const char *suffixes,
                               bool named_only, Error *error)
{
    FOR_EACH_ENTRY (entry, entries) {
        bool is_wanted = !named_only || (entry->number_count > 0 && entry->roles & NAMED_POSE);
        if (is_wanted && words_match_suffix(entry->path, suffixes) &&
            !entries_add(&poses->partners.files, *entry, error))
            return false;
    }
    return true;
}

static bool read_pose_folder(Poses *poses, const char *folder, StringPool *strings, Error *error)
{
    Entries all = {0}, *files = &poses->partners.files;
    poses->source = folder;
    bool ok = entries_read_folder(&all, folder, strings, error);
    for (size_t i = 0; ok && !files->count && i < COUNT_OF(folder_suffixes); i++)
        ok = gather_frame_poses(poses, &all, i ? folder_suffixes[i] : "txt", true, error) &&
             (files->count || gather_frame_poses(poses, &all, folder_suffixes[i], false, error));
    entries_free(&all);
    return ok && (files->count || fail(error,
                                       "%s: no poses in it; expected a matrix a frame, as text, "
                                       "NPY, NPZ, JSON or YAML",
                                       folder));
}

/* One file per frame wins over a trajectory, and ground truth over an estimate. */
static bool search_folder(Poses *poses, const SearchFolder *folder, const FileKinds *kinds,
                          Recording *recording, Error *error)
{
    Entries *files = &poses->partners.files;
    const Entry *inner = entries_find_role(&folder->entries, NAMED_POSE);
    if (inner && !entry_check_link(inner, error))
        return false;
    if (inner && inner->is_folder)
        return read_pose_folder(poses, inner->path, &recording->strings, error);
    for (size_t i = 0; i < COUNT_OF(kinds->frame_suffixes) && kinds->frame_suffixes[i]; i++) {
        if (!gather_frame_poses(poses, &folder->entries, kinds->frame_suffixes[i], true, error))
            return false;
        /* With many frames, one file like poses_01.txt is a trajectory, not one frame's pose. */
        if (files->count > 1 || files->count == recording->count) {
            poses->source = folder->path;
            return true;
        }
        files->count = 0;
    }
    const Entry *found = entries_find(&folder->entries, "groundtruth.txt|" BOP_CAMERA_FILE);
    bool is_chosen = found != NULL;
    FOR_EACH_ENTRY (entry, &folder->entries) {
        if (is_chosen || !is_trajectory(entry, kinds))
            continue;
        if (found && found->series == entry->series && words_match_suffix(entry->path, "json"))
            return true; /* They are a file a frame, which the search for other kinds takes. */
        if (found)
            return fail(error, "%s and %s: either could hold the poses; choose with --poses",
                        found->path, entry->path);
        found = entry;
    }
    poses->source = found ? found->path : NULL;
    return true;
}

/* Makes the poses world_from_camera, or fails if the options must say how. */
static bool orient(const Poses *poses, Trajectory *trajectory, Error *error)
{
    PoseDirection stated = poses->choices.direction;
    if (stated == DIRECTION_UNSTATED)
        trajectory_take_name(trajectory, path_own_name(poses->source).text);
    else
        trajectory->sense = stated == DIRECTION_TO_CAMERA ? SENSE_INVERSE : SENSE_FORWARD;
    if (trajectory->names_opengl && poses->choices.axes == POSE_AXES_UNSTATED)
        return fail(error, "%s: its key names OpenGL's axes; give --pose-axes opengl or camera",
                    trajectory->path);
    return trajectory_obey_sense(trajectory, error);
}

static bool load(const Poses *poses, const char *path, Trajectory *trajectory, Error *error)
{
    return trajectory_load(path, trajectory, error) && orient(poses, trajectory, error) &&
           (trajectory->count > 0 ||
            fail(error, "%s: it holds no camera poses; give some with --poses", path));
}

/* What an option must settle is said once, for the first file. A damaged file fails its frame. */
static bool check_first_file(const Poses *poses, Error *error)
{
    const char *path = poses->partners.files.items->path;
    Trajectory first = {0};
    bool ok = !path_is_file(path) || !trajectory_load(path, &first, &(Error){0}) ||
              orient(poses, &first, error);
    trajectory_free(&first);
    return ok;
}

/* Reads the files or the trajectory that poses->source stands for. */
static bool read_source(Poses *poses, Notes *notes, Error *error)
{
    if (poses->partners.files.count) {
        notes_add(notes, NOTE_DETAIL, "poses from %s, a file a frame", poses->source);
        return partners_check(&poses->partners, error) && check_first_file(poses, error);
    }
    if (!load(poses, poses->source, &poses->trajectory, error))
        return false;
    if (poses->trajectory.warning)
        notes_warn_once(notes, poses->trajectory.warning, poses->source);
    return true;
}

static bool find_kind(Poses *poses, const FileKinds *kinds, Recording *recording, Notes *notes,
                      Error *error)
{
    for (int i = recording->folder_count - 1; i >= 0 && !poses->source; i--)
        if (!search_folder(poses, &recording->folders[i], kinds, recording, error))
            return false;
    return !poses->source || read_source(poses, notes, error);
}

bool poses_find_in_folders(Poses *poses, Recording *recording, Notes *notes, Error *error)
{
    if (!find_kind(poses, &text_files, recording, notes, error))
        return false;
    /* An app's document may hold the poses, and then an array beside it is a derived file. */
    if (poses->source || recording->document.value ||
        find_kind(poses, &other_files, recording, notes, error))
        return true;
    if (!poses->choices.are_optional || error->kind != ERROR_INPUT)
        return false;
    notes_add(notes, NOTE_WARNING, "poses are passed over: %s", error->message);
    poses_free(poses);
    *poses = (Poses){.choices = poses->choices};
    return true;
}

bool poses_open(Poses *poses, const PoseChoices *choices, PoseFinder *find, Recording *recording,
                Notes *notes, Error *error)
{
    const char *path = choices->path;
    *poses = (Poses){.choices = *choices, .source = path};
    if (!path)
        return !find || find(poses, recording, notes, error);
    if (path_is_folder(path) && !read_pose_folder(poses, path, &recording->strings, error))
        return false;
    return read_source(poses, notes, error);
}

bool poses_need_every_frame(const Poses *poses)
{
    const Trajectory *trajectory = &poses->trajectory;
    return trajectory->count && (trajectory->is_ours || trajectory_is_sequential(trajectory));
}

static bool apply_camera(const Poses *poses, FrameInfo *frame, Error *error)
{
    return pose_camera_apply(poses->cameras[frame->position], poses->source,
                             poses->choices.focal_given, frame, error);
}

bool poses_match(Poses *poses, Recording *recording, double max_time_diff, Notes *notes,
                 Error *error)
{
    if (poses->partners.files.count)
        return partners_match(&poses->partners, recording, poses->source, max_time_diff, notes,
                              error);
    if (poses->trajectory.count == 0)
        return true;
    if (!recording_read_names(recording, error))
        return false;
    const Column *times = series_time_column(&recording->names);
    Trajectory *trajectory = &poses->trajectory;
    if (times)
        trajectory_prefer_times(trajectory, times->values[recording->names.count / 2]);
    /* Times that lie beside the poses give way to the order only if each frame has a pose. */
    if (!trajectory->is_labelled && (times || trajectory->count != recording->names.count))
        trajectory_use_times(trajectory);
    if (!trajectory->cameras || poses->choices.camera_given)
        return join_poses(recording, trajectory, NULL, notes, error);
    free(poses->cameras);
    poses->cameras = calloc(recording->names.count, sizeof(const PoseCamera *));
    if (!poses->cameras)
        return fail_memory(error);
    bool ok = join_poses(recording, trajectory, poses->cameras, notes, error);
    FOR_EACH_FRAME (frame, recording)
        ok = ok && apply_camera(poses, frame, error);
    return ok;
}

static bool read_frame_pose(const Poses *poses, FrameInfo *frame, Error *error)
{
    frame->lacks_pose = true;
    const char *path = partner_of(&poses->partners, frame);
    if (!path)
        return true;
    Trajectory one;
    bool ok = load(poses, path, &one, error) &&
              (one.count == 1 || fail(error, "%s: %zu poses; expected one", path, one.count));
    frame->lacks_pose = !ok || !trajectory_at(&one, one.poses->label, 0, &frame->world_from_camera);
    if (ok && one.cameras && !poses->choices.camera_given)
        ok =
            pose_camera_apply(one.cameras, poses->source, poses->choices.focal_given, frame, error);
    trajectory_free(&one);
    return ok;
}

bool poses_complete(const Poses *poses, FrameInfo *frame, Error *error)
{
    frame->pose_source = poses->source;
    frame->world_up = poses->world_up;
    if (poses->partners.files.count && !read_frame_pose(poses, frame, error))
        return false;
    /* A frame that came alone or in a list has only now got its folder's calibration. */
    if (poses->cameras && !apply_camera(poses, frame, error))
        return false;
    if (poses->choices.axes == POSE_AXES_OPENGL) {
        Transform opengl_from_camera = transform_scaling(1, -1, -1);
        frame->world_from_camera =
            transform_compose(&frame->world_from_camera, &opengl_from_camera);
    }
    return true;
}

void poses_free(Poses *poses)
{
    free(poses->cameras);
    partners_free(&poses->partners);
    trajectory_free(&poses->trajectory);
}
