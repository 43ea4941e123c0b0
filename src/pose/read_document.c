/* Poses in the layouts of known programs: Open3D's cameras and BOP's scene_camera.json. */
#include <limits.h>

#include "pose/readers.h"
#include "text/number.h"
#include "text/words.h"

static bool read_open3d_camera(Node camera, size_t index, Trajectory *trajectory, Error *error)
{
    double matrix[16];
    if (!node_matrix(node_member(camera, "extrinsic"), matrix, 16, error))
        return false;
    matrix_transpose(matrix, 4);
    return trajectory_add_matrix(trajectory, (double)index, matrix, "pose", (long)index, error);
}

static bool read_open3d(Node root, Trajectory *trajectory, Error *error)
{
    Node list = node_member(root, "parameters");
    trajectory_take_sense(trajectory, "world to camera");
    for (size_t i = 0; i < json_array_size(list.value); i++)
        if (!read_open3d_camera(node_element(list, i), i, trajectory, error))
            return false;
    return list.value || read_open3d_camera(root, 0, trajectory, error);
}

/* A trajectory, or one camera. */
static bool is_open3d(Node root)
{
    return node_member(node_element(node_member(root, "parameters"), 0), "extrinsic").value ||
           words_match(node_string(node_member(root, "class_name")),
                       "PinholeCameraTrajectory|PinholeCameraParameters");
}

static bool is_bop(Node root)
{
    FOR_EACH_MEMBER (entry, root)
        if (node_member(entry, "cam_R_w2c|cam_K").value &&
            number_parse_integer(entry.key, 0, INT_MAX, &(long){0}))
            return true;
    return false;
}

/* BOP stores each frame's pose, in millimetres, in the same object as its intrinsics. */
static bool read_bop(Node root, Trajectory *trajectory, Error *error)
{
    trajectory_take_sense(trajectory, "w2c");
    trajectory->is_labelled = trajectory->states_unit = true;
    FOR_EACH_MEMBER (entry, root) {
        Node rotation = node_member(entry, "cam_R_w2c");
        long number;
        double r[9], t[3];
        if (!rotation.value || !number_parse_integer(entry.key, 0, INT_MAX, &number))
            continue;
        if (!node_matrix(rotation, r, 9, error) ||
            !node_matrix(node_member(entry, "cam_t_w2c"), t, 3, error))
            return false;
        Pose pose = {.label = (double)number,
                     .transform = transform_from_parts(
                         r, (double[]){t[0] / 1000, t[1] / 1000, t[2] / 1000})};
        if (!trajectory_add(trajectory, pose, "frame", number, error))
            return false;
    }
    return true;
}

/* Those of nerfstudio, Record3D, 3D Scanner App and Polycam have other axes than ours. */
static bool is_of_app(Node root)
{
    return json_is_object(node_element(node_member(root, "frames"), 0).value) ||
           (node_member(root, "poses").value && node_member(root, "K").value) ||
           node_member(root, "cameraPoseARFrame|t_00").value;
}

bool trajectory_read_document(Node root, Trajectory *trajectory, bool *is_found, Error *error)
{
    *is_found = true;
    if (is_open3d(root))
        return read_open3d(root, trajectory, error);
    if (is_bop(root))
        return read_bop(root, trajectory, error);
    if (is_of_app(root))
        return fail(error,
                    "%s: an app's poses are read with its frames; name the folder that holds "
                    "this file, and leave out --poses",
                    root.label);
    return trajectory_read_keys(root, trajectory, is_found, error);
}
