/* Reads the extrinsics, color_from_depth, and the mount from a calibration's keys. */

#include "camera/readers.h"
#include "pose/load.h"
#include "pose/read_values.h"
#include "text/roles.h"
#include "text/words.h"

#define USUAL_KEYS "extrinsics|depth_to_color|depth_to_color_extrinsics"

/* `value` is the whole matrix if `translation` is NULL, and else the rotation. */
static bool read_transform(Node value, const Node *translation, Transform *transform, Error *error)
{
    Trajectory one = {.path = value.label, .use = USE_EXTRINSICS};
    bool ok = translation ? poses_from_parts(value, *translation, &one, error)
                          : poses_from_array(value, &one, error);
    ok = ok && trajectory_only_transform(&one, transform, error);
    trajectory_free(&one);
    return ok;
}

static Node usual_place(Node root)
{
    Node nested = node_member(root, USUAL_KEYS);
    return nested.value ? nested : root;
}

static bool extrinsics_from_document(Node root, Transform *color_from_depth, Error *error)
{
    root = usual_place(root);
    Node translation = node_member(root, "translation|T");
    return read_transform(node_member(root, "rotation|R"), &translation, color_from_depth, error);
}

/* Reads keys that name this direction: a matrix, an object, or separate R and t. */
static bool read_directed(KeyIndex *index, const Key *anchor, Field direction,
                          Calibration *calibration, Error *error)
{
    Transform *transform = &calibration->color_from_depth;
    Node whole = {0}, rotation = {0}, translation = {0};
    FOR_EACH_KEY (key, index) {
        if (key->meaning.field != direction || !key_may_concern(index, key, anchor))
            continue;
        size_t count = node_peek_numbers(key->node, (double[16]){0}, 16);
        Node *part = count == 9 ? &rotation : count == 3 ? &translation : &whole;
        if (part->value) /* a repeat belongs to another camera, so none can be chosen */
            return true;
        *part = key->node;
    }
    calibration->has_extrinsics = whole.value || (rotation.value && translation.value);
    if (!whole.value)
        return !calibration->has_extrinsics ||
               read_transform(rotation, &translation, transform, error);
    return node_member(whole, "rotation|R").value
               ? extrinsics_from_document(whole, transform, error)
               : read_transform(whole, NULL, transform, error);
}

/* Where no key gives their direction, only librealsense's usual place is trusted. */
static bool read_usual(Node root, Calibration *calibration, bool *is_reversed, Error *error)
{
    Node usual = usual_place(root);
    *is_reversed =
        roles_of(node_string(node_member(usual, "from|source")), AS_FRAGMENT, NAMED_COLOR);
    calibration->has_extrinsics =
        node_member(usual, usual.value == root.value ? "rotation" : "rotation|R").value;
    return !calibration->has_extrinsics ||
           extrinsics_from_document(root, &calibration->color_from_depth, error);
}

bool extrinsics_from_keys(KeyIndex *index, const Key *anchor, Calibration *calibration,
                          Error *error)
{
    bool ok = read_directed(index, anchor, FIELD_COLOR_FROM_DEPTH, calibration, error);
    bool is_reversed = !calibration->has_extrinsics;
    if (ok && !calibration->has_extrinsics)
        ok = read_directed(index, anchor, FIELD_DEPTH_FROM_COLOR, calibration, error);
    if (ok && !calibration->has_extrinsics)
        ok = read_usual(index->keys->node, calibration, &is_reversed, error);
    if (ok && calibration->has_extrinsics && is_reversed)
        calibration->color_from_depth = transform_inverse(&calibration->color_from_depth);
    return ok;
}

bool mount_from_document(Node root, Calibration *calibration, Error *error)
{
    Node mount = node_member(root, "local_transform");
    /* RTAB-Map saves a mount that it does not know as zeros. */
    double values[12];
    size_t count = node_peek_numbers(mount, values, COUNT_OF(values));
    while (count > 0 && values[count - 1] == 0)
        count--;
    calibration->has_mount = count > 0;
    return !count || read_transform(mount, NULL, &calibration->body_from_camera, error);
}
