/* Calibration in JSON or YAML: Open3D, RealSense, Replica, BOP, ROS, OpenCV and ORB-SLAM. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "camera/readers.h"

#define MATRIX_KEYS "intrinsic_matrix|camera_matrix|cameraMatrix|K|cam_K"
#define COEFFICIENT_KEYS                                                                           \
    "distortion_coefficients|distortionCoefficients|dist_coeffs|distCoeffs|dist_coeff|dist_coefs|" \
    "distortion|coeffs|dist|D"

enum { COEFFICIENTS_MAX = 14 };

/* Flat files lead a camera's keys with "Camera." or the like. */
typedef struct {
    Node object;
    const char *prefix;
    char keys[128]; /* what the last absent Node names */
} Group;

static Node member(Group *group, const char *key, const char *other_key)
{
    snprintf(group->keys, sizeof group->keys, "%s%s%s%s%s", group->prefix, key,
             other_key ? "|" : "", other_key ? group->prefix : "", other_key ? other_key : "");
    return node_member(group->object, group->keys);
}

static bool read_size(Group *group, Camera *camera, Error *error)
{
    double size[2] = {0, 0};
    Node pair = node_member(group->object, "img_size|image_size|imageSize");
    if ((pair.value && !node_matrix(pair, size, 2, error)) ||
        !node_optional_number(member(group, "width", "image_width|w"), &size[0], error) ||
        !node_optional_number(member(group, "height", "image_height|h"), &size[1], error))
        return false;
    if (!number_is_integer(size[0], 0, 1e6) || !number_is_integer(size[1], 0, 1e6) ||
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

static bool read_lens(Group *group, Lens *lens, Error *error)
{
    static const char *const names[LENS_TERMS] = {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"};
    double values[COEFFICIENTS_MAX] = {0};
    size_t count = LENS_TERMS;
    Node list = node_member(group->object, COEFFICIENT_KEYS);
    if (list.value && !node_numbers(list, values, COEFFICIENTS_MAX, &count, error))
        return false;
    for (int i = 0; !list.value && i < LENS_TERMS; i++)
        if (!node_optional_number(member(group, names[i], NULL), &values[i], error))
            return false;
    bool known = lens_from_coefficients(values, count, lens);
    if (!check_model(group, lens, error))
        return false;
    return known ||
           fail(error,
                "%s: key '%s': a lens model with %zu coefficients%s is not supported; "
                "expected 4, 5 or 8",
                list.label, list.key, count, count > LENS_TERMS ? " (thin prism or tilted)" : "");
}

static bool read_sensor(Group *group, Sensor *sensor, Error *error)
{
    Camera *camera = &sensor->modes[sensor->count++];
    return read_size(group, camera, error) && read_pinhole(group, camera, error) &&
           read_lens(group, &camera->lens, error);
}

static bool read_depth_scale(Node object, Calibration *calibration, Error *error)
{
    Node either = node_member(object, "depth_scale|depth_units");
    Node per_metre =
        node_member(object, "DepthMapFactor|RGBD.DepthMapFactor|png_depth_scale|scale");
    Node node = either.value ? either : per_metre;
    double value;
    if (!node.value)
        return true;
    if (!node_number(node, &value, error))
        return false;
    if (value < 1e-9 || value > 1e9)
        return fail(error, "%s: key '%s' is %g; expected a positive depth scale", node.label,
                    node.key, value);
    if (either.value && node_member(object, "cam_K").value)
        value = 1000 / value; /* BOP: millimetres a unit */
    else if (either.value && value < 1)
        value = 1 / value; /* RealSense: metres a unit */
    calibration->depth_scale = value;
    return true;
}

/* The RealSense Viewer exports a group for each resolution, and fills spare groups with junk. */
static bool read_viewer_export(Node root, Sensor *sensor, Error *error)
{
    for (int i = 0; i < CAMERA_MODES_MAX; i++) {
        char prefix[32];
        snprintf(prefix, sizeof prefix, "rectified.%d.", i);
        Group group = {.object = root, .prefix = prefix};
        Camera camera = {0};
        if (!member(&group, "fx", NULL).value)
            continue;
        if (!read_size(&group, &camera, error) || !read_pinhole(&group, &camera, error))
            return false;
        if (camera.fx > 2 && camera.fy > 2 && camera_centre_is_inside(&camera))
            sensor->modes[sensor->count++] = camera;
    }
    return sensor->count > 0 ||
           fail(error, "%s: no 'rectified' group is a usable camera; export it again", root.label);
}

bool extrinsics_from_document(Node root, Transform *depth_to_color, Error *error)
{
    Node nested = node_member(root, "extrinsics|depth_to_color|depth_to_color_extrinsics");
    if (nested.value)
        root = nested;
    double rotation[9], translation[3];
    Node turn = node_member(root, "rotation|R");
    if (!node_matrix(turn, rotation, 9, error) ||
        !node_matrix(node_member(root, "translation|T"), translation, 3, error))
        return false;
    /* A flat list under this name is librealsense's, which runs down the columns. */
    if (json_array_size(turn.value) == 9 && strcasecmp(turn.key, "rotation") == 0)
        matrix_transpose(rotation, 3);
    *depth_to_color = transform_from_parts(rotation, translation);
    return extrinsics_check(depth_to_color, root.label, error);
}

static bool read_second_camera(Node root, Calibration *calibration, Error *error)
{
    Group color = {.object = node_member(root, "color_intrinsics|rgb_intrinsics"), .prefix = ""};
    if (!color.object.value)
        return true;
    calibration->has_extrinsics =
        node_member(root, "extrinsics|depth_to_color|depth_to_color_extrinsics|rotation").value;
    if (calibration->depth_scale == 0)
        calibration->depth_scale = 1000;
    return read_sensor(&color, &calibration->color, error) &&
           (!calibration->has_extrinsics ||
            extrinsics_from_document(root, &calibration->depth_to_color, error));
}

bool calibration_from_document(Node root, Calibration *calibration, Error *error)
{
    Node azure = node_member(root, "CalibrationInformation");
    if (azure.value)
        return calibration_from_azure(azure, calibration, error);
    if (node_member(root, "rectified.0.fx").value)
        return read_viewer_export(root, &calibration->depth, error);

    Node nested = node_member(root, "depth_intrinsics|intrinsic|intrinsics|camera|cam");
    Group group = {.object = json_is_object(nested.value) ? nested : root, .prefix = ""};
    if (node_member(root, "Camera.fx|Camera.fy").value)
        group.prefix = "Camera.";
    if (node_member(root, "Camera1.fx|Camera1.fy").value)
        group.prefix = "Camera1.";
    if (!node_member(group.object, MATRIX_KEYS).value && !member(&group, "fx", "fy").value)
        return fail(
            error, "%s: it holds no camera; expected the key 'camera_matrix', 'K' or 'fx'%s",
            root.label,
            node_member(root, "depthShift|essential").value ? " (for iai_kinect2, name the folder)"
                                                            : "");
    if (!read_sensor(&group, &calibration->depth, error))
        return false;
    /* ORB-SLAM3 keeps the size and the model under the older prefix. */
    Group shared = {.object = root, .prefix = "Camera."};
    Camera *camera = calibration->depth.modes;
    if (*group.prefix &&
        (!read_size(&shared, camera, error) || !check_model(&shared, &camera->lens, error)))
        return false;
    return read_depth_scale(root, calibration, error) &&
           read_depth_scale(group.object, calibration, error) &&
           read_second_camera(root, calibration, error);
}
