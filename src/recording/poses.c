#include "recording/poses.h"

#include <math.h>

#include "base/number.h"
#include "recording/bop.h"

#define POSE_SUFFIXES "txt|log|csv|json|tum|freiburg"

static bool is_frame_pose(const Entry *entry)
{
    return entry->words & WORD_POSE && name_has_suffix(entry->path, "txt") &&
           (entry->number >= 0 || !isnan(entry->time));
}

static bool is_trajectory(const Entry *entry)
{
    return !entry->is_folder && name_has_suffix(entry->path, POSE_SUFFIXES) &&
           (entry->words & WORD_POSE || name_has_suffix(entry->path, "log|freiburg"));
}

static bool gather_frame_poses(Poses *poses, const Entries *entries, bool named_only, Error *error)
{
    FOR_EACH_ENTRY (entry, entries)
        if ((named_only ? is_frame_pose(entry) : name_has_suffix(entry->path, "txt|csv")) &&
            !entries_add(&poses->files, *entry, error))
            return false;
    return true;
}

static bool read_pose_folder(Poses *poses, const char *folder, StringPool *strings, Error *error)
{
    Entries all = {0};
    poses->source = folder;
    bool ok = entries_read_folder(&all, folder, strings, error) &&
              gather_frame_poses(poses, &all, true, error) &&
              (poses->files.count || gather_frame_poses(poses, &all, false, error));
    entries_free(&all);
    return ok && (poses->files.count ||
                  fail(error, "%s: no poses in it; expected a .txt matrix a frame", folder));
}

/* A file for each frame wins over a trajectory, and ground truth over an estimate. */
static bool search_place(Poses *poses, const Place *place, Recording *recording, Error *error)
{
    const Entry *folder = entries_named(&place->entries, "pose|poses");
    if (folder && folder->is_folder)
        return read_pose_folder(poses, folder->path, &recording->strings, error);
    if (!gather_frame_poses(poses, &place->entries, true, error))
        return false;
    /* One such file among many frames is a trajectory with a number in its name. */
    if (poses->files.count > 1 || poses->files.count == recording->count) {
        poses->source = place->path;
        return true;
    }
    poses->files.count = 0;
    const Entry *found = entries_named(&place->entries, "groundtruth.txt|" BOP_CAMERA_FILE);
    bool settled = found != NULL;
    FOR_EACH_ENTRY (entry, &place->entries) {
        if (settled || !is_trajectory(entry))
            continue;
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
    PoseDirection stated = poses->choices.direction;
    if (stated == DIRECTION_UNSTATED ? trajectory->world_to_camera : stated == DIRECTION_TO_CAMERA)
        trajectory_invert(trajectory);
    return trajectory->count > 0 ||
           fail(error, "%s: it holds no camera poses; give some with --poses", path);
}

bool poses_open(Poses *poses, const PoseChoices *choices, Recording *recording, Notes *notes,
                Error *error)
{
    *poses = (Poses){.choices = *choices, .source = choices->path};
    if (choices->path && path_is_folder(choices->path) &&
        !read_pose_folder(poses, choices->path, &recording->strings, error))
        return false;
    for (int i = recording->place_count - 1; i >= 0 && !poses->source; i--)
        if (!search_place(poses, &recording->places[i], recording, error))
            return false;
    if (!poses->source)
        return fail(error, "%s: no poses found, and --merge needs them; give them with --poses",
                    recording->place_count ? recording->places->path : "the frames");
    if (poses->files.count)
        return entries_check_keys(&poses->files, error);
    if (!load(poses, poses->source, &poses->trajectory, error))
        return false;
    poses->labels_are_whole = true;
    for (size_t i = 0; i < poses->trajectory.count; i++)
        poses->labels_are_whole &= number_is_integer(poses->trajectory.poses[i].label, 0, INT_MAX);
    if (poses->trajectory.long_quaternions)
        notes_add(notes, NOTE_WARNING,
                  "%s: some quaternions are far from unit length; expected tx ty tz qx qy qz qw",
                  poses->source);
    return true;
}

bool poses_need_every_frame(const Poses *poses)
{
    return poses->trajectory.count && trajectory_is_sequential(&poses->trajectory);
}

/* Bare lines belong to the frames in order if the counts agree, else to the frames' numbers. */
bool poses_fit(Poses *poses, const Recording *recording, Notes *notes, Error *error)
{
    size_t count = poses->trajectory.count, frames = recording->depth_count;
    if (!poses_need_every_frame(poses) || recording->count == 0)
        return true;
    long lowest = LONG_MAX, highest = -1;
    for (size_t i = 0; i < recording->count; i++) {
        long number = recording->frames[i].depth.number;
        lowest = number < lowest ? number : lowest;
        highest = number > highest ? number : highest;
    }
    bool numbers_fit = lowest >= 0 && (size_t)highest < count;
    poses->by_position = count == frames && !numbers_fit;
    if (poses->by_position && count > 1)
        notes_add(notes, NOTE_INFO, "%s has a pose for each frame: matched in order",
                  poses->source);
    else if (count != frames && !numbers_fit &&
             (lowest < 0 || (size_t)(highest - lowest) >= frames))
        return fail(error,
                    "%s: %zu poses for %zu frames, and the frames' names do not number them; give "
                    "a pose for each frame",
                    poses->source, count, frames);
    else if (count != frames && lowest == 1)
        notes_add(notes, NOTE_WARNING,
                  "%s: %zu poses for %zu frames; its first pose is taken as frame 0's, not 1's",
                  poses->source, count, frames);
    return true;
}

static bool read_frame_pose(const Poses *poses, Frame *frame, Error *error)
{
    const Entry *file = entries_with_key(&poses->files, frame->depth.key);
    if (!file)
        return true;
    Trajectory one;
    bool ok = load(poses, file->path, &one, error) &&
              (one.count == 1 || fail(error, "%s: %zu poses; expected one", file->path, one.count));
    frame->lacks_pose = !ok || !trajectory_find(&one, one.poses->label, &frame->pose);
    trajectory_free(&one);
    return ok;
}

bool poses_assign(const Poses *poses, Frame *frame, Error *error)
{
    const Trajectory *trajectory = &poses->trajectory;
    frame->lacks_pose = true;
    if (poses->files.count) {
        if (!read_frame_pose(poses, frame, error))
            return false;
    } else if (poses->by_position) {
        frame->lacks_pose = !trajectory_find(trajectory, (double)frame->position, &frame->pose);
    } else if (trajectory->timed && !isnan(frame->depth.time)) {
        frame->lacks_pose = !trajectory_at_time(trajectory, frame->depth.time, &frame->pose);
    } else if (frame->depth.number >= 0 && poses->labels_are_whole) {
        frame->lacks_pose = !trajectory_find(trajectory, (double)frame->depth.number, &frame->pose);
    }
    if (poses->choices.opengl_axes) {
        Transform to_opengl = transform_scaling(1, -1, -1);
        frame->pose = transform_compose(&frame->pose, &to_opengl);
    }
    return true;
}

void poses_free(Poses *poses)
{
    entries_free(&poses->files);
    trajectory_free(&poses->trajectory);
}
