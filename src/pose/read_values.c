#include "pose/read_values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "pose/columns.h"
#include "text/number.h"
#include "text/words.h"

enum { STRING_NUMBERS_MAX = 17 };

static const char *const part_keys[] = {"x|qx|tx|roll", "y|qy|ty|pitch", "z|qz|tz|yaw", "w|qw"};

/* An absurd shape keeps a count that no allocation can satisfy. */
static void add_side(Shape *shape, size_t side)
{
    if (__builtin_mul_overflow(shape->count, side, &shape->count))
        shape->count = SIZE_MAX;
    if (side != 1 && shape->axes < NPY_AXES_MAX)
        shape->sides[shape->axes++] = side;
}

static bool read_scalar(Node node, double *value)
{
    *value = json_is_number(node.value) ? json_number_value(node.value) : NAN;
    return json_is_number(node.value) || json_is_null(node.value) ||
           number_parse_any(node_string(node), value);
}

static Shape shape_of_object(Node node)
{
    Shape shape = {.count = 1};
    Node data = node_member(node, "data");
    if (!data.value) {
        size_t parts = 0;
        while (parts < 4 && read_scalar(node_member(node, part_keys[parts]), &(double){0}))
            parts++;
        add_side(&shape, parts >= 3 ? parts : 0);
        return shape;
    }
    Shape flat = json_is_object(data.value) ? (Shape){0} : shape_of(data);
    double columns;
    if (!read_scalar(node_member(node, "cols"), &columns) ||
        !number_is_integer(columns, 1, (double)flat.count) || flat.count % (size_t)columns)
        return flat;
    add_side(&shape, flat.count / (size_t)columns);
    add_side(&shape, (size_t)columns);
    return shape;
}

Shape shape_of(Node node)
{
    if (json_is_object(node.value))
        return shape_of_object(node);
    Shape shape = {.count = 1};
    bool is_list = json_is_array(node.value);
    for (; json_is_array(node.value); node = node_element(node, 0))
        add_side(&shape, json_array_size(node.value));
    if (read_scalar(node, &(double){0}))
        return shape;
    double numbers[STRING_NUMBERS_MAX];
    add_side(&shape, is_list ? 0 : node_peek_numbers(node, numbers, STRING_NUMBERS_MAX));
    return shape;
}

size_t shape_pose_width(Shape shape)
{
    if (shape.count == 0 || shape.axes == 0 || shape.axes > 3)
        return 0;
    size_t columns = shape.sides[shape.axes - 1];
    size_t rows = shape.axes > 1 ? shape.sides[shape.axes - 2] : 1;
    if (columns == 4 && rows == 3)
        return 12;
    if (columns == 4 && (rows == 4 || (shape.axes == 2 && rows % 4 == 0)))
        return 16;
    return shape.axes < 3 && pose_table_knows_width(columns) ? columns : 0;
}

/* Copies nested lists, each of which must hold `count` numbers in equal parts. */
static bool flatten(Node node, double *values, size_t count)
{
    size_t length = json_array_size(node.value);
    if (!json_is_array(node.value))
        return count == 1 && read_scalar(node, values);
    if (length == 0 || count % length)
        return false;
    for (size_t i = 0; i < length; i++)
        if (!flatten(node_element(node, i), values + i * (count / length), count / length))
            return false;
    return true;
}

static bool copy_values(Node node, double *values, size_t count)
{
    if (node_member(node, "data").value)
        node.value = node_member(node, "data").value;
    if (json_is_string(node.value) && count > 1)
        return node_peek_numbers(node, values, count) == count;
    if (!json_is_object(node.value))
        return flatten(node, values, count);
    for (size_t i = 0; i < count; i++)
        read_scalar(node_member(node, part_keys[i]), &values[i]);
    return true;
}

double *values_of(Node node, Error *error)
{
    size_t count = shape_of(node).count;
    bool is_plausible = count > 0 && count <= TRAJECTORY_SIZE_MAX;
    double *values = is_plausible ? calloc(count, sizeof *values) : NULL;
    if (is_plausible && !values) {
        (void)fail_memory(error);
        return NULL;
    }
    if (values && copy_values(node, values, count))
        return values;
    free(values);
    (void)fail_at_key(error, node, ": expected only numbers, in rows of equal length");
    return NULL;
}

/* What messages call a pose under a key. */
typedef struct {
    char text[SENSE_NAME_SIZE + 16];
} Unit;

static Unit unit_of(Node node)
{
    Unit unit;
    snprintf(unit.text, sizeof unit.text, "key '%.*s', pose", SENSE_NAME_SIZE - 1, node.key);
    return unit;
}

static bool add_rows(const double *values, size_t count, size_t width, const char *unit,
                     Trajectory *trajectory, Error *error)
{
    PoseTable table = {.trajectory = trajectory, .unit = unit};
    pose_table_start(&table, values, (int)width);
    for (size_t i = 0; i * width < count; i++)
        if (!pose_table_add(&table, values + i * width, (long)i, error))
            return false;
    return true;
}

bool poses_from_npy(ByteView file, Trajectory *trajectory, Error *error)
{
    NpyArray array;
    if (!npy_parse(file, trajectory->path, &array, error))
        return false;
    Shape shape = {.count = 1};
    for (size_t i = 0; i < array.axes; i++)
        add_side(&shape, array.sides[i]);
    if (!shape_pose_width(shape))
        return fail(error,
                    "%s: an array of shape %s holds no poses; expected (n, 4, 4), (n, 3, 4), or "
                    "rows of " POSE_WIDTHS,
                    trajectory->path, npy_shape_text(&array).text);
    double *values = calloc(shape.count, sizeof *values);
    if (!values)
        return fail_memory(error);
    for (size_t i = 0; i < shape.count; i++)
        values[i] = npy_number(&array, i);
    bool ok = add_rows(values, shape.count, shape_pose_width(shape), "pose", trajectory, error);
    free(values);
    return ok;
}

/* Moves each row's quaternion from w x y z to x y z w. */
static void put_scalar_last(double *values, size_t count, size_t width)
{
    for (size_t end = width; end <= count; end += width) {
        double *q = values + end - 4, w = q[0];
        q[0] = q[1], q[1] = q[2], q[2] = q[3], q[3] = w;
    }
}

bool poses_from_array(Node node, Trajectory *trajectory, Error *error)
{
    Shape shape = shape_of(node);
    size_t width = shape_pose_width(shape);
    if (!width)
        return fail_at_key(error, node, " holds no transform; expected a 4x4 or 3x4 matrix");
    double *values = values_of(node, error);
    if (values && width < 12 && words_contain(node.key, "wxyz"))
        put_scalar_last(values, shape.count, width);
    bool ok = values && add_rows(values, shape.count, width, unit_of(node).text, trajectory, error);
    trajectory->guesses_order &= !words_contain(node.key, "wxyz|xyzw");
    free(values);
    return ok;
}

/* Settles what the `width` numbers of each rotation mean, and brings them into our order. */
static bool order_rotations(Node node, double *values, size_t count, size_t width,
                            Trajectory *trajectory, Error *error)
{
    Squeezed key = words_squeeze(node.key);
    if (width == 3 && (!words_contain(key.text, "rvec|rotvec|rotationvec|rodrigues|axisangle") ||
                       node_member(node, "roll").value))
        return fail_at_key(error, node,
                           ": three numbers may be angles, which are not read; give a matrix, or "
                           "if they are OpenCV's rotation vector, call the key rvec");
    bool is_named = json_is_object(node.value) && !node_member(node, "data").value;
    bool is_listed = width == 4 && !is_named && !words_contain(key.text, "xyzw");
    if (is_listed && words_contain(key.text, "wxyz|qvec")) {
        put_scalar_last(values, count, 4);
    } else if (is_listed && trajectory->use == USE_POSES) {
        trajectory->guesses_order = true;
        trajectory_doubt(trajectory, CONVENTION_ORDER,
                         "its key does not say which part of the quaternion is the scalar; end "
                         "that key in _xyzw or _wxyz");
    } else if (is_listed) {
        return fail_at_key(error, node,
                           " does not say which part of the quaternion is the scalar; call "
                           "it %.60s_xyzw or %.60s_wxyz",
                           node.key, node.key);
    }
    /* A flat list named "rotation" is column-major in librealsense, whose cameras look one way. */
    if (count == 9 && json_array_size(node.value) == 9 && strstr(key.text, "rotation")) {
        const double trace_at_20_degrees = 2.88;
        bool is_turned = values[0] + values[4] + values[8] < trace_at_20_degrees;
        if ((strstr(key.text, "mat") || (is_turned && trajectory->use != USE_EXTRINSICS)) &&
            (values[1] != values[3] || values[2] != values[6] || values[5] != values[7]))
            return fail_at_key(error, node,
                               ": a flat list may be by rows or by columns; write it as a list of "
                               "three rows");
        matrix_transpose(values, 3);
    }
    return true;
}

static bool add_parts(Node node, const double *r, size_t width, const double *t, size_t index,
                      Trajectory *trajectory, Error *error)
{
    Pose pose = {.label = (double)index};
    if (width == 9) {
        pose.transform = transform_from_parts(r, t);
        pose.rotation = transform_quaternion(&pose.transform);
    } else {
        pose.rotation =
            width == 3 ? quaternion_from_rotation_vector(r) : (Quaternion){r[0], r[1], r[2], r[3]};
        pose.transform = transform_from_quaternion(pose.rotation, t);
        if (transform_is_finite(&pose.transform) && !quaternion_is_unit(pose.rotation))
            return fail_at_key(error, node, " holds no unit quaternion; expected a length of 1");
    }
    return trajectory_add(trajectory, pose, unit_of(node).text, (long)index, error);
}

bool poses_from_parts(Node rotation, Node translation, Trajectory *trajectory, Error *error)
{
    Shape places = shape_of(translation);
    if (places.count == 0 || places.axes == 0 || places.sides[places.axes - 1] != 3)
        return fail_at_key(error, translation, " holds no translation; expected three numbers");
    size_t count = places.count / 3, numbers = shape_of(rotation).count, width = numbers / count;
    if (numbers % count || (width != 3 && width != 4 && width != 9))
        return fail_at_key(error, rotation,
                           ": %zu numbers; expected a 3x3 matrix or a quaternion for each "
                           "translation",
                           numbers);
    double *r = values_of(rotation, error), *t = r ? values_of(translation, error) : NULL;
    bool ok = t && order_rotations(rotation, r, numbers, width, trajectory, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = add_parts(rotation, r + i * width, width, t + i * 3, i, trajectory, error);
    free(r);
    free(t);
    return ok;
}
