/* Record3D's "EXR + JPG" export: depth/N.exr, rgb/N.jpg, and metadata.json about all frames. */
#include "discover/app.h"
#include "text/number.h"

static bool recognises(const SearchFolder *folder, Node *document)
{
    *document = app_load_if_has(entries_find(&folder->entries, "metadata.json|metadata"), "K");
    return node_member(*document, "w").value &&
           json_is_array(node_member(*document, "poses").value);
}

/* A folder may hold only some of the frames that the lists describe. */
static Node item_of(const Recording *recording, const FrameInfo *frame, const char *list)
{
    double number = recording_number_of(recording, frame);
    return node_element(node_member(recording->document, list),
                        number_is_integer(number, 0, INT_MAX) ? (size_t)number : SIZE_MAX);
}

/* The numbers are for the colour image's size. Older exports have only the one matrix. */
static bool read_cameras(Recording *recording, bool *is_found, Notes *notes, Error *error)
{
    (void)is_found, (void)notes;
    Node root = recording->document;
    Camera common = {0};
    double matrix[9];
    if (!recording_read_names(recording, error) ||
        !node_matrix(node_member(root, "K"), matrix, 9, error) ||
        !app_read_size(node_member(root, "w"), node_member(root, "h"), &common, error))
        return false;
    const char *problem = camera_from_matrix(matrix, &common);
    if (problem)
        return fail(error, "%s: key 'K': %s", root.label, problem);
    FOR_EACH_FRAME (frame, recording) {
        Node own = item_of(recording, frame, "perFrameIntrinsicCoeffs");
        double k[4] = {common.fx, common.fy, common.cx, common.cy};
        if (own.value && !node_matrix(own, k, 4, error))
            return false;
        Camera camera = {.width = common.width,
                         .height = common.height,
                         .fx = k[0],
                         .fy = k[1],
                         .cx = k[2],
                         .cy = k[3],
                         .shear = common.shear};
        if (!app_set_camera(frame, &camera, root.label, error))
            return false;
    }
    return true;
}

/* Each is qx qy qz qw tx ty tz. */
static bool read_pose(Node item, Transform *pose, Error *error)
{
    double v[7];
    if (!node_matrix(item, v, 7, error))
        return false;
    *pose =
        transform_from_quaternion((Quaternion){.x = v[0], .y = v[1], .z = v[2], .w = v[3]}, v + 4);
    return true;
}

static bool find_poses(Poses *poses, Recording *recording, Notes *notes, Error *error)
{
    Node first = node_element(node_member(recording->document, "poses"), 0);
    Transform pose;
    if (!first.value)
        return poses_find_in_folders(poses, recording, notes, error);
    if (!read_pose(first, &pose, error) || !recording_read_names(recording, error))
        return false;
    /* Early versions took the first camera as the world, which says nothing of gravity. */
    WorldUp up = transform_angle(&pose) > 1e-6 ? UP_IS_Y : UP_UNKNOWN;
    poses->is_from_phone = true;
    app_use_opengl_poses(poses, recording, first.label, up, notes);
    FOR_EACH_FRAME (frame, recording) {
        Node item = item_of(recording, frame, "poses");
        if (!item.value)
            continue;
        bool is_set =
            read_pose(item, &pose, error) && app_set_pose(frame, &pose, item.label, error);
        if (!is_set && !recording_fail_frame(recording, frame, error))
            return false;
    }
    return true;
}

const App record3d_app = {.name = "Record3D",
                          .recognises = recognises,
                          .read_cameras = read_cameras,
                          .find_poses = find_poses,
                          .color_is_optional = true,
                          .if_no_depth = "export the scan as \"EXR + JPG sequence\", not as .r3d"};
