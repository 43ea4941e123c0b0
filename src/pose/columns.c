/*
 * Column titles decide the format, or else the number of values in a row:
 *
 *     7, 8 or 9    [time [frame]] tx ty tz qx qy qz qw, as in TUM
 *     12 or 16     a matrix by rows, as in KITTI; 13 or 17 with a time or a frame in front
 */
#include "pose/columns.h"

#include <math.h>
#include <string.h>

#include "text/words.h"

bool pose_table_knows_width(size_t width)
{
    return (width >= 7 && width <= 9) || width == 12 || width == 13 || width == 16 || width == 17;
}

static void assume_columns(PoseTitles *titles, const double *row, int width)
{
    *titles = pose_titles_none();
    int *columns = titles->columns;
    for (int i = 0; width >= 12 && i < width - width % 2; i++)
        columns[MATRIX + i] = width % 2 + i;
    for (int kind = TX; width < 12 && kind <= QW; kind++)
        columns[kind] = width - 7 + kind;
    if (width != 9)
        return;
    /* A whole number followed by a fraction is "frame time", and not "time frame". */
    bool starts_with_frame = row[0] == floor(row[0]) && row[1] != floor(row[1]);
    columns[FRAME] = starts_with_frame ? 0 : 1;
    columns[TIME] = starts_with_frame ? 1 : 0;
}

void pose_table_start(PoseTable *table, const double *first_row, int width)
{
    Trajectory *trajectory = table->trajectory;
    PoseTitles *titles = &table->titles;
    const int *columns = titles->columns;
    trajectory->guesses_order = !titles->count && width < 12;
    if (!titles->count)
        assume_columns(titles, first_row, width);
    if (titles->has_ties)
        trajectory_doubt(trajectory, CONVENTION_COLUMNS,
                         "several columns' titles fit the pose; keep only the camera's");
    table->labels_are_names = titles->name_column != ABSENT && titles->name_column < width &&
                              columns[TIME] == ABSENT && columns[FRAME] == ABSENT;
    if (table->labels_are_names)
        titles->columns[TIME] = titles->name_column;
    bool first_is_free = true;
    for (int kind = 0; kind < COLUMN_KINDS; kind++)
        first_is_free &= columns[kind] != 0;
    table->guesses_labels =
        titles->count && columns[TIME] == ABSENT && first_is_free && columns[FRAME] == ABSENT;
    if (columns[TIME] == ABSENT && first_is_free)
        titles->columns[TIME] = 0;
    trajectory->labels_are_times = columns[TIME] != ABSENT && columns[FRAME] == ABSENT;
    trajectory->has_times_too = columns[TIME] != ABSENT && columns[FRAME] != ABSENT;
    trajectory->is_labelled = columns[TIME] != ABSENT || columns[FRAME] != ABSENT;
    trajectory->per_second = titles->per_second;
    trajectory->states_unit = titles->has_unit;
}

static bool add_matrix(const PoseTable *table, double *matrix, long place, Error *error)
{
    Trajectory *trajectory = table->trajectory;
    for (int i = 3; i < 12; i += 4)
        matrix[i] /= table->titles.per_metre;
    if (trajectory_add_matrix(trajectory, 0, matrix, table->unit, place, error))
        return true;
    if (error->kind != ERROR_INPUT || table->titles.count || !trajectory->is_labelled)
        return false;
    return fail(error,
                "%s: %s %ld: expected a frame or a time and then a pose matrix by rows, or else "
                "titles such as time x y z qw qx qy qz",
                trajectory->path, table->unit, place);
}

/* Seven values without titles may be a time, a rotation vector and a translation instead. */
static bool check_untitled(const PoseTable *table, const double *row, bool is_unit, long place,
                           Error *error)
{
    const char *path = table->trajectory->path;
    int width = table->titles.columns[QW] + 1;
    if (width == 9 && table->trajectory->count == 0) {
        Transform as_rotation = transform_from_parts(row, (double[3]){0});
        if (transform_is_rigid(&as_rotation))
            return fail(error, "%s: %s %ld: nine values that are a rotation alone; expected %s",
                        path, table->unit, place, POSE_WIDTHS);
    }
    bool is_traj = width == 7 && words_match_suffix(path, "traj");
    if (is_unit && !is_traj)
        return true;
    if (is_traj)
        error_set(error, ERROR_INPUT, "%s: a .traj of seven columns is not read as it is", path);
    else
        error_set(error, ERROR_INPUT, "%s: %s %ld: the last four values are no unit quaternion",
                  path, table->unit, place);
    if (width != 7)
        return error_append(error, "; expected [time] tx ty tz qx qy qz qw, or a line of titles "
                                   "above the rows, such as qx qy qz qw x y z");
    return error_append(error, "; if it is ARKitScenes' .traj, put the line 'time rvec_x rvec_y "
                               "rvec_z x y z' above the rows and give --pose-direction w2c; else "
                               "put a line of titles there, such as 'x y z qx qy qz qw'");
}

static bool add_parts(const PoseTable *table, double *v, const double *row, long place,
                      Error *error)
{
    for (int kind = TX; kind <= TZ; kind++)
        v[kind] /= table->titles.per_metre;
    Pose pose = {.rotation = table->titles.has_rotation_vector
                                 ? quaternion_from_rotation_vector(v + QX)
                                 : (Quaternion){v[QX], v[QY], v[QZ], v[QW]}};
    pose.transform = transform_from_quaternion(pose.rotation, v + TX);
    bool is_unit = !transform_is_finite(&pose.transform) || quaternion_is_unit(pose.rotation);
    if (!table->titles.count && !check_untitled(table, row, is_unit, place, error))
        return false;
    if (!is_unit)
        trajectory_doubt(
            table->trajectory, CONVENTION_COLUMNS,
            "some quaternions are far from unit length; check the titles, or normalise them");
    return trajectory_add(table->trajectory, pose, table->unit, place, error);
}

bool pose_table_add(const PoseTable *table, const double *row, long place, Error *error)
{
    Trajectory *trajectory = table->trajectory;
    const int *columns = table->titles.columns;
    size_t index = trajectory->count;
    if (table->titles.has_mixed_units)
        return fail(error, "%s: x, y and z have different units; give all three in one",
                    trajectory->path);
    double v[COLUMN_KINDS] = {[TIME] = (double)index, [MATRIX + 15] = 1};
    for (int kind = 0; kind < COLUMN_KINDS; kind++)
        if (columns[kind] != ABSENT)
            v[kind] = row[columns[kind]];
    double time = v[TIME] + v[NANOSECONDS] * 1e-9;
    double label = columns[FRAME] != ABSENT ? v[FRAME] : time;
    if (table->guesses_labels && index > 0 && label <= trajectory->poses[index - 1].label)
        trajectory_doubt(trajectory, CONVENTION_COLUMNS,
                         "its first column does not rise, so may be no time or frame; title it "
                         "frame, or remove it");
    bool ok = columns[MATRIX] != ABSENT ? add_matrix(table, v + MATRIX, place, error)
                                        : add_parts(table, v, row, place, error);
    if (!ok || !trajectory_set_label(trajectory, index, label, time, table->unit, place, error))
        return false;
    if (columns[CAMERA_COLUMN] == ABSENT && !table->titles.has_unread_camera)
        return true;
    PoseCamera camera;
    _Static_assert(sizeof camera == sizeof(double) * (COLUMN_KINDS - CAMERA_COLUMN), "by columns");
    memcpy(&camera, v + CAMERA_COLUMN, sizeof camera);
    return trajectory_add_camera(trajectory, index, camera, error);
}
