#include "source/bop.h"

#include <stdio.h>

#include "base/document.h"
#include "pose/load.h"

/*
 * Millimetres per depth unit. Chosen margins, a nanometre and a kilometre: they must admit any real
 * unit, from a fraction of a millimetre to a metre.
 */
#define DEPTH_UNIT_MIN 1e-6
#define DEPTH_UNIT_MAX 1e6

static bool read_camera(Node entry, FrameInfo *frame, Error *error)
{
    double matrix[9], mm_per_unit = 1;
    Camera camera = {0};
    if (!node_matrix(node_member(entry, "cam_K"), matrix, 9, error) ||
        !node_optional_number(node_member(entry, "depth_scale"), &mm_per_unit, error))
        return false;
    const char *problem = camera_from_matrix(matrix, &camera);
    if (!problem && !(camera.fx > FOCAL_PIXELS_MIN && mm_per_unit > DEPTH_UNIT_MIN &&
                      mm_per_unit < DEPTH_UNIT_MAX))
        problem = "expected cam_K in pixels and depth_scale in millimetres a unit";
    if (problem)
        return fail(error, "%s: key '%s': %s", entry.label, entry.key, problem);
    frame->camera.stated_in = entry.label;
    frame->camera.depth = camera;
    frame->camera.scale_origin = SCALE_FROM_BOP;
    frame->camera.depth_scale = 1000 / mm_per_unit;
    return true;
}

static bool read_cameras(Recording *recording, Node root, Error *error)
{
    const Column *frame_numbers = series_number_column(&recording->names);
    for (FrameInfo *frame = recording->frames; frame < recording->frames + recording->count;
         frame++) {
        char key[32], padded[32];
        double number = frame_numbers ? frame_numbers->values[frame->position] : -1;
        snprintf(key, sizeof key, "%.17g", number);
        snprintf(padded, sizeof padded, "%06.17g", number);
        Node entry = {root.label, key, json_object_get(root.value, key)};
        if (!entry.value)
            entry.value = json_object_get(root.value, padded);
        if (!entry.value)
            frame->problem = pool_format(&recording->strings, error,
                                         "%s: %s has no camera under the key '%s'; add one",
                                         frame->depth.name, root.label, key);
        if (entry.value ? !read_camera(entry, frame, error) : !frame->problem)
            return false;
    }
    return true;
}

bool bop_read_cameras(Recording *recording, const char *path, Error *error)
{
    Text text;
    Node root = {0};
    bool ok = text_load(&text, path, TRAJECTORY_SIZE_MAX, error) &&
              recording_read_names(recording, error) && document_parse(&text, &root, error) &&
              read_cameras(recording, root, error);
    json_decref(root.value);
    text_free(&text);
    return ok;
}
