/* Calibration in JSON or YAML: Open3D, RealSense, Replica, BOP, ROS, OpenCV and ORB-SLAM. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/words.h"
#include "camera/readers.h"
#include "camera/unused_keys.h"

#define COEFFICIENT_KEYS                                                                           \
    "distortion_coefficients|distortionCoefficients|dist_coeffs|distCoeffs|dist_coeff|dist_coefs|" \
    "distortion|coeffs|dist|D"
#define EXTRINSICS_KEYS "extrinsics|depth_to_color|depth_to_color_extrinsics"

enum { COEFFICIENTS_MAX = 14 };

/* For sizes and offsets: above any real sensor's side, and well within an int. */
#define PIXELS_MAX 1e6

typedef struct {
    Calibration *calibration;
    UsedKeys used;
    Notes *notes;
} Reader;

/* The keys of one camera. Flat files give them a prefix such as "Camera.". */
typedef struct {
    Reader *reader;
    Node object;
    const char *prefix;
    char keys[128]; /* the last lookup's keys, which an absent Node points to */
} Group;

static Node use(Reader *reader, Node object, const char *keys)
{
    return keys_use(&reader->used, node_member(object, keys));
}

static Node member(Group *group, const char *key, const char *other_key)
{
    snprintf(group->keys, sizeof group->keys, "%s%s%s%s%s", group->prefix, key,
             other_key ? "|" : "", other_key ? group->prefix : "", other_key ? other_key : "");
    return use(group->reader, group->object, group->keys);
}

static bool read_size(Group *group, Camera *camera, Error *error)
{
    double size[2] = {0, 0};
    Node pair = node_member(group->object, "img_size|image_size|imageSize");
    if ((pair.value && !node_matrix(pair, size, 2, error)) ||
        !node_optional_number(member(group, "width", "image_width|w"), &size[0], error) ||
        !node_optional_number(member(group, "height", "image_height|h"), &size[1], error))
        return false;
    if (!number_is_integer(size[0], 0, PIXELS_MAX) || !number_is_integer(size[1], 0, PIXELS_MAX) ||
        (size[0] == 0) != (size[1] == 0))
        return fail(error, "%s: keys 'width' and 'height' are %g and %g; expected a size in pixels",
                    group->object.label, size[0], size[1]);
    camera->width = (int)size[0];
    camera->height = (int)size[1];
    return true;
}

static bool read_pinhole(Group *group, Camera *camera, Error *error)
{
    Node matrix = node_member(group->object, MATRIX_KEYS);
    if (!matrix.value)
        return node_number(member(group, "fx", NULL), &camera->fx, error) &&
               node_number(member(group, "fy", NULL), &camera->fy, error) &&
               node_number(member(group, "cx", "ppx"), &camera->cx, error) &&
               node_number(member(group, "cy", "ppy"), &camera->cy, error);
    double values[9];
    if (!node_matrix(matrix, values, 9, error))
        return false;
    const char *problem = camera_from_matrix(values, camera);
    return !problem || fail(error, "%s: key '%s': %s", matrix.label, matrix.key, problem);
}

static bool check_model(Group *group, const Lens *lens, Error *error)
{
    Node node = member(group, "distortion_model", "model");
    if (!node.value && *group->prefix)
        node = member(group, "type", NULL);
    const char *model = node_string(node), *dot = strrchr(model, '.');
    model = dot ? dot + 1 : model; /* pyrealsense2 prints "distortion.brown_conrady" */

    static const char *const supported[] = {
        "plumb_bob", "rational_polynomial", "brown_conrady", "brown conrady", "radtan", "pinhole",
        "opencv"};
    for (size_t i = 0; i < COUNT_OF(supported); i++)
        if (strcasecmp(model, supported[i]) == 0)
            return true;
    /* With no coefficients, these are pinholes too; a fisheye model is not. */
    bool harmless = !*model || strcasestr(model, "brown") || strcasecmp(model, "none") == 0;
    if (!node.value || (harmless && !lens_distorts(lens)))
        return true;
    return fail(error,
                "%s: key '%s': the lens model '%.40s' is not supported; expected plumb_bob, "
                "rational_polynomial or brown_conrady, or undistort the images first",
                node.label, node.key, model);
}

/* A known key, or else any list of numbers under a name such as "distortion_params". */
static Node find_coefficients(Group *group)
{
    Node object = group->object, list = use(group->reader, object, COEFFICIENT_KEYS);
    for (void *at = json_object_iter(object.value); at && !list.value;
         at = json_object_iter_next(object.value, at)) {
        Node node = {object.label, json_object_iter_key(at), json_object_iter_value(at)};
        double values[COEFFICIENTS_MAX];
        size_t count;
        Error ignored;
        if (strncasecmp(node.key, "dist", 4) == 0 && words_contain(node.key, "coef|param|vec") &&
            node_numbers(node, values, COEFFICIENTS_MAX, &count, &ignored) &&
            lens_from_coefficients(values, count, &(Lens){0}))
            list = keys_use(&group->reader->used, node);
    }
    return list;
}

static bool fail_fisheye(Reader *reader, Node node, Error *error)
{
    reader->calibration->is_fisheye = true;
    return fail(
        error, "%s: key '%s': a fisheye lens%s%.40s%s is not supported; undistort the images first",
        node.label, node.key, json_is_string(node.value) ? " (" : "", node_string(node),
        json_is_string(node.value) ? ")" : "");
}

static bool check_fisheye(Reader *reader, Node root, Error *error)
{
    Node node = keys_find_fisheye(root, &reader->used);
    return !node.value || fail_fisheye(reader, node, error);
}

/* A chosen margin: real p1 and p2 stay far below this; a fisheye's k3 and k4 often exceed it. */
#define TANGENTIAL_MAX 0.02

static bool read_lens(Group *group, Lens *lens, Error *error)
{
    static const char *const names[LENS_TERMS] = {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"};
    double values[COEFFICIENTS_MAX] = {0};
    size_t count = LENS_TERMS;
    Node list = find_coefficients(group);
    if (list.value && !node_numbers(list, values, COEFFICIENTS_MAX, &count, error))
        return false;
    for (int i = 0; !list.value && i < LENS_TERMS; i++)
        if (!node_optional_number(member(group, names[i], NULL), &values[i], error))
            return false;
    /* Only a fisheye model has k4 without p1 or k5. */
    if (!list.value && values[LENS_K4] != 0 && !member(group, "p1", "k5").value)
        return fail_fisheye(group->reader, member(group, "k4", NULL), error);
    if (count == 4 && fmax(fabs(values[LENS_P1]), fabs(values[LENS_P2])) > TANGENTIAL_MAX &&
        !member(group, "distortion_model", "model").value)
        notes_add(group->reader->notes, NOTE_WARNING,
                  "%s: key '%s' is read as k1, k2, p1, p2, but looks like a fisheye's k1 to k4, "
                  "which is not supported",
                  list.label, list.key);
    bool known = lens_from_coefficients(values, count, lens);
    if (!check_model(group, lens, error))
        return false;
    return known ||
           fail(error,
                "%s: key '%s': a lens model with %zu coefficients%s is not supported; "
                "expected 4, 5 or 8",
                list.label, list.key, count, count > LENS_TERMS ? " (thin prism or tilted)" : "");
}

static bool read_pixels(Reader *reader, Node object, const char *key, int *pixels, Error *error)
{
    double value = 0;
    Node node = use(reader, object, key);
    if (!node_optional_number(node, &value, error))
        return false;
    if (!number_is_integer(value, 0, PIXELS_MAX))
        return fail(error, "%s: key '%s' is %g; expected whole pixels", node.label, key, value);
    *pixels = (int)value;
    return true;
}

static bool read_crop_and_binning(Group *group, Sensor *sensor, Error *error)
{
    Reader *reader = group->reader;
    Node roi = node_member(group->object, "roi");
    roi.value = node_member(roi, "x_offset").value ? keys_use(&reader->used, roi).value : NULL;
    Region region;
    if (!read_pixels(reader, roi, "x_offset", &region.left, error) ||
        !read_pixels(reader, roi, "y_offset", &region.top, error) ||
        !read_pixels(reader, roi, "width", &region.width, error) ||
        !read_pixels(reader, roi, "height", &region.height, error) ||
        !read_pixels(reader, group->object, "binning_x", &region.binning_x, error) ||
        !read_pixels(reader, group->object, "binning_y", &region.binning_y, error))
        return false;
    sensor_apply_region(sensor, &region);
    return true;
}

static bool read_sensor(Group *group, Sensor *sensor, Error *error)
{
    Camera *camera = &sensor->modes[sensor->count++];
    sensor->is_realsense = member(group, "ppx", NULL).value != NULL;
    return read_size(group, camera, error) && read_pinhole(group, camera, error) &&
           read_lens(group, &camera->lens, error) && read_crop_and_binning(group, sensor, error);
}

/*
 * "depth_scale" has three conventions, told apart by value. Up to the first limit it is metres per
 * unit (RealSense, typically 0.001), up to the second millimetres per unit (BOP, 0.1 or 1), and
 * above that units per metre (1000 or 5000). The limits are chosen in the gaps between those.
 */
#define METRES_PER_UNIT_MAX 0.02
#define MILLIMETRES_PER_UNIT_MAX 5

/* Far outside any real scale in any convention, and safe to invert as a float. */
#define DEPTH_SCALE_MIN 1e-9
#define DEPTH_SCALE_MAX 1e9

static bool read_depth_scale(Reader *reader, Node object, Error *error)
{
    Calibration *calibration = reader->calibration;
    Node ambiguous = use(reader, object, "depth_scale|depth_units");
    Node node = ambiguous.value ? ambiguous
                                : use(reader, object,
                                      "DepthMapFactor|RGBD.DepthMapFactor|png_depth_scale|scale");
    double value;
    if (!node.value)
        return true;
    if (!node_number(node, &value, error))
        return false;
    if (value < DEPTH_SCALE_MIN || value > DEPTH_SCALE_MAX)
        return fail(error, "%s: key '%s' is %g; expected a positive depth scale", node.label,
                    node.key, value);
    bool is_bop = ambiguous.value && node_member(object, "cam_K").value;
    bool is_millimetres = is_bop || (ambiguous.value && value > METRES_PER_UNIT_MAX &&
                                     value <= MILLIMETRES_PER_UNIT_MAX);
    calibration->depth_scale = is_millimetres                 ? 1000 / value
                               : value <= METRES_PER_UNIT_MAX ? 1 / value
                                                              : value;
    calibration->scale_origin = is_bop ? SCALE_FROM_BOP : SCALE_FROM_FILE;
    if (is_millimetres && !is_bop)
        notes_add(reader->notes, NOTE_INFO,
                  "%s: key '%s' is read as BOP has it: %g mm a unit of an integer image",
                  node.label, node.key, value);
    if (strcasecmp(node.key, "depth_units") == 0 && value > MILLIMETRES_PER_UNIT_MAX &&
        value != 1000)
        notes_add(reader->notes, NOTE_WARNING,
                  "%s: key '%s' is read as units a metre; if it is micrometres a unit, give "
                  "--depth-scale %g",
                  node.label, node.key, 1e6 / value);
    return true;
}

/* The RealSense Viewer exports a group for each resolution, and fills spare groups with junk. */
static bool read_viewer_export(Reader *reader, Node root, Error *error)
{
    enum { GROUPS = 16 };
    Sensor *sensor = &reader->calibration->depth;
    sensor->is_realsense = true;
    for (int i = 0; i < GROUPS; i++) {
        char prefix[32];
        snprintf(prefix, sizeof prefix, "rectified.%d.", i);
        Group group = {reader, root, prefix};
        Camera camera = {0};
        if (!member(&group, "fx", NULL).value)
            continue;
        if (!read_size(&group, &camera, error) || !read_pinhole(&group, &camera, error))
            return false;
        if (camera.fx > FOCAL_PIXELS_MIN && camera.fy > FOCAL_PIXELS_MIN && camera.width &&
            camera_is_centred(&camera, camera.width, camera.height))
            sensor->modes[sensor->count++] = camera;
    }
    /* Two of a D400's modes are centre crops of larger ones. */
    for (int i = 0, count = sensor->count; i < count && sensor->count < CAMERA_MODES_MAX; i++) {
        const Camera *mode = &sensor->modes[i];
        if (mode->width == 1920 && mode->height == 1080)
            sensor->modes[sensor->count++] = camera_cropped(mode, 832, 468, 256, 144);
        if (mode->width == 848 && mode->height == 480)
            sensor->modes[sensor->count++] = camera_cropped(mode, 0, 190, 848, 100);
    }
    return sensor->count > 0 ||
           fail(error, "%s: no 'rectified' group is a usable camera; export it again", root.label);
}

bool extrinsics_from_document(Node root, Transform *depth_to_color, Error *error)
{
    Node nested = node_member(root, EXTRINSICS_KEYS);
    if (nested.value)
        root = nested;
    double rotation[9], translation[3];
    Node rotation_node = node_member(root, "rotation|R");
    if (!node_matrix(rotation_node, rotation, 9, error) ||
        !node_matrix(node_member(root, "translation|T"), translation, 3, error))
        return false;
    /* A flat list named "rotation" comes from librealsense, which is column-major. */
    if (json_array_size(rotation_node.value) == 9 && strcasecmp(rotation_node.key, "rotation") == 0)
        matrix_transpose(rotation, 3);
    *depth_to_color = transform_from_parts(rotation, translation);
    return extrinsics_check(depth_to_color, root.label, error);
}

static bool read_second_camera(Group *color, Node root, Error *error)
{
    Calibration *calibration = color->reader->calibration;
    if (!color->object.value)
        return true;
    calibration->has_extrinsics = node_member(root, EXTRINSICS_KEYS "|rotation").value;
    if (calibration->depth_scale == 0) {
        calibration->depth_scale = 1000;
        calibration->scale_origin = SCALE_FROM_PRESET;
    }
    return read_sensor(color, &calibration->color, error) &&
           (!calibration->has_extrinsics ||
            extrinsics_from_document(root, &calibration->depth_to_color, error));
}

static bool read_cameras(Reader *reader, Node root, Error *error)
{
    Node nested = use(reader, root, "depth_intrinsics|intrinsic|intrinsics|camera|cam");
    Group group = {reader, json_is_object(nested.value) ? nested : root, ""};
    Group color = {reader, use(reader, root, "color_intrinsics|rgb_intrinsics"), ""};
    if (node_member(root, "Camera.fx|Camera.fy").value)
        group.prefix = "Camera.";
    if (node_member(root, "Camera1.fx|Camera1.fy").value)
        group.prefix = "Camera1.";
    if (!keys_hold_camera(group.object) && !member(&group, "fx", "fy").value)
        return fail(
            error, "%s: it holds no camera; expected the key 'camera_matrix', 'K' or 'fx'%s",
            root.label,
            node_member(root, "depthShift|essential").value ? " (for iai_kinect2, name the folder)"
                                                            : "");
    if (!check_fisheye(reader, root, error) ||
        !read_sensor(&group, &reader->calibration->depth, error))
        return false;
    /* ORB-SLAM3 keeps the size and the model under the older prefix. */
    Group shared = {reader, root, "Camera."};
    Camera *camera = reader->calibration->depth.modes;
    if (*group.prefix &&
        (!read_size(&shared, camera, error) || !check_model(&shared, &camera->lens, error)))
        return false;
    return read_depth_scale(reader, root, error) &&
           (group.object.value == root.value || read_depth_scale(reader, group.object, error)) &&
           read_second_camera(&color, root, error);
}

bool calibration_from_document(Node root, Calibration *calibration, Notes *notes, Error *error)
{
    Reader reader = {.calibration = calibration, .notes = notes};
    Node azure = node_member(root, "CalibrationInformation");
    if (azure.value)
        return calibration_from_azure(azure, calibration, error);
    if (!(node_member(root, "rectified.0.fx").value ? read_viewer_export
                                                    : read_cameras)(&reader, root, error))
        return false;
    keys_warn_of_unused(root, &reader.used, notes);
    return true;
}
