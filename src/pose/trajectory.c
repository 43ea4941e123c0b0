/*
 * A pose between two stated ones is interpolated as ROS's tf does: the position linearly, and the
 * rotation by spherical linear interpolation (Shoemake, "Animating Rotation with Quaternion
 * Curves", 1985). We never extrapolate, and never bridge a long gap or a pose that tracking lost.
 */
#include "pose/trajectory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/path.h"
#include "text/number.h"

/* Seconds of slack for a gap, since a double resolves a time since 1970 only to 2.4e-7. */
#define GAP_ROUNDING 1e-6
/* Times this close are equal: pose files often print four decimals, and image names six. */
#define SAME_TIME 1e-4

static bool is_all_zero(const Transform *transform)
{
    for (int i = 0; i < 12; i++)
        if (transform->m[i / 4][i % 4] != 0)
            return false;
    return true;
}

static bool fail_label(const Trajectory *trajectory, const char *unit, long place, Error *error)
{
    return fail(error, "%s: %s %ld: the time or frame is not finite; expected a number",
                trajectory->path, unit, place);
}

bool trajectory_add(Trajectory *trajectory, Pose pose, const char *unit, long place, Error *error)
{
    if (is_all_zero(&pose.transform))
        pose.transform.m[0][0] = NAN; /* all zeros means that tracking was lost */
    if (!isfinite(pose.label))
        return fail_label(trajectory, unit, place, error);
    if (transform_is_finite(&pose.transform) && !transform_is_rigid(&pose.transform))
        return fail(error,
                    "%s: %s %ld: the matrix scales or shears; expected a rotation and a "
                    "translation, by rows",
                    trajectory->path, unit, place);
    return ARRAY_APPEND(trajectory->poses, trajectory->count, error, pose);
}

bool trajectory_add_matrix(Trajectory *trajectory, double label, const double matrix[16],
                           const char *unit, long place, Error *error)
{
    Pose pose = {.label = label, .transform = transform_from_rows(matrix)};
    bool is_rigid = transform_is_rigid(&pose.transform);
    if (is_rigid)
        pose.rotation = transform_quaternion(&pose.transform);
    if (is_rigid && !matrix_is_affine(matrix))
        return fail(error, "%s: %s %ld: the matrix does not end in 0 0 0 1; is it transposed?",
                    trajectory->path, unit, place);
    return trajectory_add(trajectory, pose, unit, place, error);
}

bool trajectory_set_label(Trajectory *trajectory, size_t index, double label, double time,
                          const char *unit, long place, Error *error)
{
    Pose *pose = &trajectory->poses[index];
    if (!isfinite(label))
        return fail_label(trajectory, unit, place, error);
    pose->label = label;
    pose->time = time;
    /* Refuse a reflection, because interpolation by quaternions would silently drop it. */
    bool is_timed = trajectory->labels_are_times || trajectory->has_times_too;
    if (is_timed && transform_determinant(&pose->transform) < 0)
        return fail(error, "%s: %s %ld: the matrix mirrors; expected a rotation and a translation",
                    trajectory->path, unit, place);
    return true;
}

void trajectory_take_unit(Trajectory *trajectory, double per_metre)
{
    for (size_t i = 0; i < trajectory->count; i++)
        for (int row = 0; row < 3; row++)
            trajectory->poses[i].transform.m[row][3] /= per_metre;
    trajectory->states_unit = true;
}

void trajectory_doubt(Trajectory *trajectory, unsigned parts, const char *text)
{
    trajectory->doubt = (PoseDoubt){trajectory->doubt.parts | parts, text};
}

void trajectory_take_sense(Trajectory *trajectory, const char *name)
{
    Sense sense = sense_of_name(name, trajectory->use);
    if (!sense)
        return;
    trajectory->sense = sense;
    snprintf(trajectory->sense_name, sizeof trajectory->sense_name, "%.*s", SENSE_NAME_SIZE - 1,
             name);
}

/* A doubt counts only for arrays, since text called "extrinsics" is camera to world by default. */
void trajectory_take_name(Trajectory *trajectory, const char *path)
{
    Path name = path_stem(path_name(path));
    if (!trajectory->sense && !trajectory->is_ours &&
        (trajectory->is_array || sense_of_name(name.text, trajectory->use) != SENSE_DOUBTFUL))
        trajectory_take_sense(trajectory, name.text);
}

bool trajectory_add_camera(Trajectory *trajectory, size_t index, PoseCamera camera, Error *error)
{
    trajectory->poses[index].camera = trajectory->camera_count;
    return ARRAY_APPEND(trajectory->cameras, trajectory->camera_count, error, camera);
}

static int compare_labels(const void *first, const void *second)
{
    return numbers_compare(&((const Pose *)first)->label, &((const Pose *)second)->label);
}

static double per_second_of(const Trajectory *trajectory, double time)
{
    double unit = number_epoch_unit(time);
    return unit > 0 ? round(1 / unit) : trajectory->per_second;
}

void trajectory_sort(Trajectory *trajectory)
{
    qsort(trajectory->poses, trajectory->count, sizeof(Pose), compare_labels);
    trajectory->per_second =
        per_second_of(trajectory, trajectory->poses[trajectory->count / 2].label);
}

void trajectory_use_times(Trajectory *trajectory)
{
    bool has_times = trajectory->has_times_too;
    for (size_t i = 0; has_times && i < trajectory->count; i++)
        has_times = isfinite(trajectory->poses[i].time);
    if (!has_times)
        return;
    for (size_t i = 0; i < trajectory->count; i++)
        trajectory->poses[i].label = trajectory->poses[i].time;
    trajectory->has_times_too = false;
    trajectory->labels_are_times = trajectory->is_labelled = true;
    trajectory_sort(trajectory);
}

void trajectory_prefer_times(Trajectory *trajectory, double seconds)
{
    double first = trajectory->poses[0].time, last = trajectory->poses[trajectory->count - 1].time;
    double per_second = per_second_of(trajectory, first);
    if (seconds >= first / per_second - POSE_GAP_MAX && seconds <= last / per_second + POSE_GAP_MAX)
        trajectory_use_times(trajectory);
}

void trajectory_free(Trajectory *trajectory)
{
    free(trajectory->poses);
    free(trajectory->cameras);
    *trajectory = (Trajectory){0};
}

bool trajectory_is_sequential(const Trajectory *trajectory)
{
    for (size_t i = 0; i < trajectory->count; i++)
        if (trajectory->poses[i].label != (double)i)
            return false;
    return true;
}

size_t trajectory_count_before(const Trajectory *trajectory, double label)
{
    size_t low = 0, high = trajectory->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (trajectory->poses[middle].label < label)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const PoseCamera *trajectory_camera_at(const Trajectory *trajectory, double label)
{
    const Pose *poses = trajectory->poses;
    size_t at = trajectory_count_before(trajectory, label);
    if (at == trajectory->count ||
        (at > 0 && label - poses[at - 1].label < poses[at].label - label))
        at--;
    return &trajectory->cameras[poses[at].camera];
}

bool trajectory_median_step(const Trajectory *trajectory, double *step, Error *error)
{
    double *labels = calloc(trajectory->count, sizeof *labels);
    if (!labels)
        return fail_memory(error);
    for (size_t i = 0; i < trajectory->count; i++)
        labels[i] = trajectory->poses[i].label;
    *step = numbers_median_step(labels, trajectory->count);
    free(labels);
    return true;
}

static bool find_within(const Trajectory *trajectory, double label, double slack, Transform *pose)
{
    size_t at = trajectory_count_before(trajectory, label - slack);
    if (at == trajectory->count || !(trajectory->poses[at].label <= label + slack))
        return false;
    *pose = trajectory->poses[at].transform;
    return transform_is_finite(pose);
}

double trajectory_own_label(double value)
{
    double whole = floor(value);
    return whole + round((value - whole) / OWN_LABEL_STEP) * OWN_LABEL_STEP;
}

bool trajectory_at(const Trajectory *trajectory, double label, double per_second, Transform *pose)
{
    if (trajectory->is_ours)
        return find_within(trajectory, trajectory_own_label(label), OWN_LABEL_STEP / 3, pose);
    return trajectory_between(trajectory, label, POSE_GAP_MAX, per_second, pose);
}

bool trajectory_between(const Trajectory *trajectory, double label, double gap_max,
                        double per_second, Transform *pose)
{
    size_t at = trajectory_count_before(trajectory, label);
    if (per_second == 0 || at == 0 || at == trajectory->count)
        return find_within(trajectory, label, SAME_TIME * per_second, pose);
    const Pose *before = &trajectory->poses[at - 1], *after = before + 1;
    double gap = after->label - before->label, fraction = (label - before->label) / gap, place[3];
    for (int i = 0; i < 3; i++)
        place[i] = (1 - fraction) * before->transform.m[i][3] + fraction * after->transform.m[i][3];
    *pose = transform_from_quaternion(quaternion_slerp(before->rotation, after->rotation, fraction),
                                      place);
    if (gap <= (gap_max + GAP_ROUNDING) * per_second && transform_is_finite(pose))
        return true;
    return find_within(trajectory, label, SAME_TIME * per_second, pose);
}

void trajectory_reread(Trajectory *trajectory, PoseConvention from, PoseConvention to)
{
    if (!(conventions_differ(from, to) & ~(unsigned)CONVENTION_AXES))
        return;
    for (size_t i = 0; i < trajectory->count; i++) {
        Pose *pose = &trajectory->poses[i];
        Transform stored = convention_store(from, &pose->transform);
        pose->transform = convention_read(to, &stored);
        pose->rotation = transform_quaternion(&pose->transform);
    }
}
