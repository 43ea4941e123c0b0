#include "recording/poses.h"

#include <stdlib.h>
#include <string.h>

#include "camera/load.h"
#include "pose/load.h"
#include "recording/join_poses.h"
#include "recording/pose_cameras.h"

static Poses poses_without_source(const PoseChoices *choices)
{
    return (Poses){.choices = *choices,
                   .convention = {.is_inverse = choices->direction == DIRECTION_TO_CAMERA,
                                  .axes = choices->axes}};
}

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
    FOR_EACH_ENTRY (entry, &all) { /* a rig may have a file for each camera there */
        if (poses->choices.shares_world && !entry->is_folder &&
            words_match(path_stem(path_name(entry->path)).text, poses->choices.camera_name))
            poses->source = entry->path;
    }
    bool is_own_file = poses->source != folder;
    for (size_t i = 0; ok && !is_own_file && !files->count && i < COUNT_OF(folder_suffixes); i++)
        ok = gather_frame_poses(poses, &all, i ? folder_suffixes[i] : "txt", true, error) &&
             (files->count || gather_frame_poses(poses, &all, folder_suffixes[i], false, error));
    entries_free(&all);
    return ok && (is_own_file || files->count ||
                  fail(error,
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
        if (files->count > 1 || (files->count == recording->count && !recording->camera_name)) {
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

static bool load(const Poses *poses, const char *path, Trajectory *trajectory, Error *error)
{
    if (!trajectory_load(path, trajectory, error))
        return false;
    trajectory_take_name(trajectory, path_own_name(poses->source).text);
    return trajectory->count > 0 ||
           fail(error, "%s: it holds no camera poses; give some with --poses", path);
}

static bool states_direction(const Trajectory *trajectory)
{
    return trajectory->sense == SENSE_FORWARD || trajectory->sense == SENSE_INVERSE;
}

/* Takes from a file what the options leave open, and notes what neither states. */
static bool take_convention(Poses *poses, const Trajectory *file, StringPool *strings, Error *error)
{
    const PoseChoices *choices = &poses->choices;
    poses->doubt = file->doubt;
    poses->unstated = (choices->direction || states_direction(file) ? 0U : CONVENTION_DIRECTION) |
                      (choices->axes ? 0U : CONVENTION_AXES) |
                      (file->guesses_order ? CONVENTION_ORDER : 0U) |
                      (file->states_unit ? 0U : CONVENTION_UNIT);
    if (file->is_ours) {
        poses->unstated = 0;
        poses->convention.axes = choices->axes ? choices->axes : POSE_AXES_CAMERA;
    }
    if (file->names_opengl && !choices->axes) {
        poses->doubt.parts |= CONVENTION_AXES;
        poses->doubt.text = "its key names OpenGL's axes; give --pose-axes opengl or camera";
    }
    if (choices->direction)
        return true;
    poses->convention.is_inverse = file->sense == SENSE_INVERSE;
    if (file->sense != SENSE_DOUBTFUL)
        return true;
    poses->doubt.parts |= CONVENTION_DIRECTION;
    poses->doubt.text =
        pool_format(strings, error,
                    "the name '%s' does not settle the direction; give "
                    "--pose-direction c2w for the camera's pose, or w2c for its inverse",
                    file->sense_name);
    return poses->doubt.text != NULL;
}

static void note_first(Poses *poses, const Transform *stored)
{
    if (transform_determinant(&poses->first) == 0 && transform_is_finite(stored))
        poses->first = *stored;
}

/* The first whole file speaks for all. A damaged one fails its own frame when that comes. */
static bool read_first_file(Poses *poses, StringPool *strings, Error *error)
{
    bool ok = true;
    FOR_EACH_ENTRY (file, &poses->partners.files) {
        Trajectory one = {0};
        if (path_is_file(file->path) && load(poses, file->path, &one, &(Error){0})) {
            ok = take_convention(poses, &one, strings, error);
            note_first(poses, &one.poses->transform);
        }
        trajectory_free(&one);
        if (!ok || transform_determinant(&poses->first) != 0)
            break;
    }
    return ok;
}

bool poses_use_trajectory(Poses *poses, Recording *recording, Error *error)
{
    Trajectory *trajectory = &poses->trajectory;
    if (!take_convention(poses, trajectory, &recording->strings, error))
        return false;
    for (size_t i = 0; i < trajectory->count; i++)
        note_first(poses, &trajectory->poses[i].transform);
    trajectory_reread(trajectory, (PoseConvention){0}, poses->convention);
    poses->is_fixed = trajectory->count == 1 && (!trajectory->is_ours || trajectory->is_of_rig);
    return true;
}

/* Reads the files or the trajectory that poses->source stands for. */
static bool read_source(Poses *poses, Recording *recording, Notes *notes, Error *error)
{
    if (!poses->partners.files.count)
        return load(poses, poses->source, &poses->trajectory, error) &&
               poses_use_trajectory(poses, recording, error);
    notes_add(notes, NOTE_DETAIL, "poses from %s, a file a frame", poses->source);
    return partners_check(&poses->partners, error) &&
           read_first_file(poses, &recording->strings, error);
}

static bool find_kind(Poses *poses, const FileKinds *kinds, Recording *recording, Notes *notes,
                      Error *error)
{
    for (int i = recording->folder_count - 1; i >= 0 && !poses->source; i--)
        if (!search_folder(poses, &recording->folders[i], kinds, recording, error))
            return false;
    return !poses->source || read_source(poses, recording, notes, error);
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
    *poses = poses_without_source(&poses->choices);
    return true;
}

/* True if a document holds poses under the name, or for NULL anywhere. They are then loaded. */
static bool try_member(Poses *poses, const char *path, const char *name)
{
    if (path_is_file(path) && trajectory_load_member(path, name, &poses->trajectory, &(Error){0}) &&
        poses->trajectory.count > 0)
        return true;
    trajectory_free(&poses->trajectory);
    return false;
}

/* A rig's calibration often has each camera's pose beside its intrinsics. */
static bool find_in_calibration(Poses *poses, Recording *recording, Error *error)
{
    const Calibration *calibration = &recording->calibration;
    const char *source = calibration->depth.source;
    if (!calibration->depth.count || calibration->color.count || calibration->has_mount)
        return true; /* any transform there may be the colour's extrinsics, or the mount */
    const char *path = pool_format(&recording->strings, error, "%s", calibration_file(source).text);
    if (!path ||
        !(try_member(poses, path, poses->choices.camera_name) || try_member(poses, path, NULL)))
        return path != NULL;
    poses->source = source;
    return poses_use_trajectory(poses, recording, error);
}

bool poses_open(Poses *poses, const PoseChoices *choices, PoseFinder *find, Recording *recording,
                Notes *notes, Error *error)
{
    const char *path = choices->path;
    *poses = poses_without_source(choices);
    poses->source = path;
    if (path && choices->shares_world && try_member(poses, path, choices->camera_name))
        return poses_use_trajectory(poses, recording, error);
    if (path)
        return (!path_is_folder(path) ||
                read_pose_folder(poses, path, &recording->strings, error)) &&
               read_source(poses, recording, notes, error);
    if (find && !find(poses, recording, notes, error))
        return false;
    if (!poses->source)
        return !choices->shares_world || find_in_calibration(poses, recording, error);
    FOR_EACH_FRAME (frame, recording)
        if (!poses->trajectory.count && !poses->partners.files.count && !frame->lacks_pose)
            note_first(poses, &frame->world_from_camera);
    return true;
}

bool poses_obey(Poses *poses, PoseRuling ruling)
{
    bool differs = conventions_differ(poses->convention, ruling.convention);
    trajectory_reread(&poses->trajectory, poses->convention, ruling.convention);
    poses->convention = ruling.convention;
    poses->depth_scale = ruling.depth_scale;
    poses->is_contradicted = ruling.is_contradicted;
    return differs;
}

bool poses_need_every_frame(const Poses *poses)
{
    const Trajectory *trajectory = &poses->trajectory;
    return trajectory->count && !poses->is_fixed &&
           (trajectory->is_ours || trajectory_is_sequential(trajectory));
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
    if (poses->is_fixed)
        notes_add(notes, NOTE_DETAIL, "by %s, the camera is fixed", poses->source);
    if (poses->trajectory.count == 0 || poses->is_fixed)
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

/* `one` has a single pose, which has been read by the convention. */
static bool use_only_pose(const Poses *poses, const Trajectory *one, FrameInfo *frame, Error *error)
{
    frame->lacks_pose = !trajectory_at(one, one->poses->label, 0, &frame->world_from_camera);
    return !one->cameras || poses->choices.camera_given ||
           pose_camera_apply(one->cameras, poses->source, poses->choices.focal_given, frame, error);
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
    PoseConvention own = poses->convention;
    if (!poses->choices.direction && states_direction(&one))
        own.is_inverse = one.sense == SENSE_INVERSE;
    trajectory_reread(&one, (PoseConvention){0}, own);
    ok = ok && use_only_pose(poses, &one, frame, error);
    trajectory_free(&one);
    return ok;
}

/* Leaves the pose of the body that carries the camera in the frame's `world_from_camera`. */
static bool find_body(const Poses *poses, FrameInfo *frame, Error *error)
{
    if (poses->partners.files.count)
        return read_frame_pose(poses, frame, error);
    if (poses->is_fixed && poses->trajectory.count)
        return use_only_pose(poses, &poses->trajectory, frame, error);
    if (!poses->trajectory.count)
        frame->world_from_camera = convention_read(poses->convention, &frame->world_from_camera);
    /* A frame that came alone or in a list has only now got its folder's calibration. */
    return !poses->cameras || apply_camera(poses, frame, error);
}

/* A calibration that cannot be read fails the frame later. A container's never has a mount. */
static Mount find_mount(const PoseChoices *choices, const FrameInfo *frame)
{
    Calibration own;
    if (choices->has_mount)
        return choices->mount;
    if (!frame->camera.read && (frame->camera.file || frame->camera.shared->has_mount) &&
        frame_calibration(frame, &own, &(Notes){0}, &(Error){0}) && own.has_mount)
        return (Mount){own.body_from_camera, .is_calibrated = true};
    return (Mount){.body_from_camera = transform_identity()};
}

bool poses_complete(const Poses *poses, FrameInfo *frame, Error *error)
{
    frame->pose_source = poses->source;
    frame->world_up = poses->world_up;
    frame->is_pose_contradicted = poses->is_contradicted;
    frame->camera.scale_by_poses = poses->depth_scale;
    if (!find_body(poses, frame, error))
        return false;
    frame->mount = find_mount(&poses->choices, frame);
    Transform body_from_camera = mount_with_axes(&frame->mount, poses->convention.axes);
    frame->world_from_camera = transform_compose(&frame->world_from_camera, &body_from_camera);
    Transform first = convention_read(poses->convention, &poses->first);
    for (int axis = 0; axis < 3; axis++)
        frame->landmark[axis] = (float)first.m[axis][3];
    return true;
}

void poses_free(Poses *poses)
{
    free(poses->cameras);
    partners_free(&poses->partners);
    trajectory_free(&poses->trajectory);
}
