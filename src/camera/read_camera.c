/* Reads one camera's intrinsics, size, lens and crop from the keys that belong to its anchor. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "camera/readers.h"
#include "text/number.h"
#include "text/words.h"

/* For sizes and offsets: above any real sensor's side, and well within an int. */
#define PIXELS_MAX 1e6

/* A chosen margin: real p1 and p2 stay far below this; a fisheye's k3 and k4 often exceed it. */
#define TANGENTIAL_MAX 0.02

#define FOR_PIXELS "multiply it by the image's width over the sensor's, and call it fx and fy"

typedef struct {
    KeyIndex *index;
    const Key *anchor;
    Calibration *calibration;
    Notes *notes;
} CameraKeys;

static const Key *find(const CameraKeys *keys, Field field)
{
    return key_find(keys->index, keys->anchor, field);
}

/* Finds the field and records it as used. If it is absent, `name` is its key in messages. */
static Node use(CameraKeys *keys, Field field, const char *name)
{
    const Key *key = find(keys, field);
    return key ? key_use(keys->index, key) : (Node){keys->anchor->node.label, name, NULL};
}

static bool is_spelt(const Key *key, const char *choices)
{
    return key && words_contain(words_squeeze(key->node.key).text, choices);
}

static bool read_matrix(Node matrix, Camera *camera, Error *error)
{
    double values[CAMERA_NUMBERS_MAX];
    size_t count;
    if (!node_numbers(matrix, values, CAMERA_NUMBERS_MAX, &count, error))
        return false;
    const char *problem = camera_from_numbers(values, count, camera);
    return !problem || fail_at_key(error, matrix, ": %s", problem);
}

static bool read_focal_lengths(CameraKeys *keys, Camera *camera, Error *error)
{
    if (keys->anchor->meaning.field == FIELD_FOCAL_MM)
        return fail_at_key(error, keys->anchor->node, " is in millimetres; " FOR_PIXELS);
    if (keys->anchor->meaning.field != FIELD_FOCAL)
        return node_number(use(keys, FIELD_FX, "fx"), &camera->fx, error) &&
               node_number(use(keys, FIELD_FY, "fy"), &camera->fy, error);
    double pair[2];
    Node focal = use(keys, FIELD_FOCAL, "");
    size_t count = node_peek_numbers(focal, pair, 2);
    camera->fx = pair[0];
    camera->fy = pair[count == 2];
    keys->calibration->is_doubtful = !find(keys, FIELD_CX) && !is_spelt(keys->anchor, "focal|fx");
    return focal_lengths_agree(camera->fx, camera->fy) ||
           fail_at_key(error, focal,
                       " holds %g and %g; expected fx and fy, or one number like 525.5", camera->fx,
                       camera->fy);
}

static bool read_centre(CameraKeys *keys, Camera *camera, Error *error)
{
    double pair[2] = {0};
    if (find(keys, FIELD_CX) || find(keys, FIELD_CY) || !find(keys, FIELD_CENTRE)) {
        if (!node_number(use(keys, FIELD_CX, "cx"), &pair[0], error) ||
            !node_number(use(keys, FIELD_CY, "cy"), &pair[1], error))
            return false;
    } else {
        node_peek_numbers(use(keys, FIELD_CENTRE, ""), pair, 2);
    }
    /* The files of NeRF programs put the first pixel's centre at (0.5, 0.5). */
    const Key *fx = find(keys, FIELD_FX);
    double origin = fx && strcasecmp(fx->node.key, "fl_x") == 0 ? 0.5 : 0;
    camera->cx = pair[0] - origin;
    camera->cy = pair[1] - origin;
    return true;
}

/* MATLAB's cameraIntrinsics and cameraParameters have these properties, in just this spelling. */
static bool is_from_matlab(const CameraKeys *keys)
{
    json_t *object = keys->index->keys[keys->anchor->parent].node.value;
    return json_object_get(object, "PrincipalPoint") && json_object_get(object, "FocalLength");
}

/* Skew is in pixels. If it contradicts the matrix, its key stays unused, which raises a doubt. */
static void read_skew(CameraKeys *keys, Camera *camera)
{
    const double tolerance = 1e-6; /* on the shear: a margin above printed digits */
    const Key *key = find(keys, FIELD_SKEW);
    double skew;
    if (!key || (key->meaning.is_vague && strcasecmp(key->node.key, "s") != 0) ||
        !key_is_beside(key, keys->anchor) || node_peek_numbers(key->node, &skew, 1) != 1 ||
        !(fabs(skew) <= camera->fx))
        return;
    if (camera->shear == 0)
        camera->shear = skew / camera->fx;
    if (fabs(camera->shear - skew / camera->fx) < tolerance)
        key_use(keys->index, key);
}

static bool read_pinhole(CameraKeys *keys, Camera *camera, Error *error)
{
    const Key *matrix = find(keys, FIELD_MATRIX);
    bool ok = matrix && (!matrix->meaning.is_vague || !find(keys, FIELD_FX))
                  ? read_matrix(key_use(keys->index, matrix), camera, error)
                  : read_focal_lengths(keys, camera, error) && read_centre(keys, camera, error);
    if (ok)
        read_skew(keys, camera);
    /* As pixels, it would give a view of over 127 degrees. */
    if (ok && keys->anchor->meaning.field == FIELD_FOCAL && 2 * camera->fx < camera->cx)
        notes_doubt(keys->notes, STATED_INTRINSICS,
                    "%s: key '%s' is so small that it may be in millimetres; " FOR_PIXELS,
                    keys->anchor->node.label, keys->anchor->node.key);
    if (ok && is_from_matlab(keys)) {
        notes_add(keys->notes, NOTE_DETAIL,
                  "%s: MATLAB counts pixels from 1, so 1 is taken off cx and cy",
                  keys->anchor->node.label);
        camera->cx -= 1;
        camera->cy -= 1;
    }
    return ok;
}

/* If the file has one camera, its only width or height belongs to that, wherever it is nested. */
static const Key *find_side(const CameraKeys *keys, Field field)
{
    const Key *key = find(keys, field);
    return key || !keys->index->has_one_camera ? key : key_find_only(keys->index, field, true);
}

/*
 * A size under a vague or distant key may describe something else, and a pair may be in either
 * order. Such a size is accepted only if the principal point lies near its middle.
 */
static bool read_size(CameraKeys *keys, Camera *camera, Error *error)
{
    const Key *width = find_side(keys, FIELD_WIDTH), *height = find_side(keys, FIELD_HEIGHT);
    bool has_sides = width && height;
    const Key *key = has_sides ? width : find(keys, FIELD_SIZE);
    double size[2] = {0};
    if (!key)
        return true;
    node_peek_numbers(key->node, size, 2);
    if (has_sides)
        node_peek_numbers(height->node, &size[1], 1);
    bool is_sure = !key->meaning.is_vague && key_is_beside(key, keys->anchor);
    if (!number_is_integer(size[0], 0, PIXELS_MAX) || !number_is_integer(size[1], 0, PIXELS_MAX) ||
        (size[0] == 0) != (size[1] == 0))
        return !is_sure ||
               fail(error, "%s: keys 'width' and 'height' are %g and %g; expected a size in pixels",
                    key->node.label, size[0], size[1]);
    bool is_rows_first = !has_sides && is_from_matlab(keys);
    int across = (int)size[is_rows_first], down = (int)size[!is_rows_first];
    camera_assume_size(camera, across, down);
    if (!has_sides && !(is_sure && camera_is_centred(camera, across, down)))
        camera_assume_size(camera, down, across);
    if (is_sure && camera->width == 0) {
        camera->width = across;
        camera->height = down;
    }
    return true;
}

/* The axis of a bare "fov", where the keys beside it show whose format it is. */
static ViewAxis axis_by_format(const CameraKeys *keys)
{
    Node object = keys->index->keys[keys->anchor->parent].node;
    if (node_member(object, "image_size_x|ImageType").value) /* CARLA and AirSim */
        return VIEW_ACROSS;
    return node_member(object, "filmGauge").value ? VIEW_DOWN : VIEW_UNSTATED; /* three.js */
}

/* No camera is narrower than pi degrees or wider than pi radians, so the value shows its unit. */
static bool read_angle(Node node, double value, double *radians, Error *error)
{
    if (words_contain(node.key, "half|tan"))
        return fail_at_key(error, node, " is not the whole angle; give that as hfov or vfov");
    bool is_degrees =
        words_contain(node.key, "deg") || (value > M_PI && !words_contain(node.key, "rad"));
    *radians = is_degrees ? value * M_PI / 180 : value;
    return (*radians > 0 && *radians < M_PI) ||
           fail_at_key(error, node, " is %g; expected a field of view between 0 and 180 degrees",
                       value);
}

/* A pair of sides is not read, as without a principal point nothing shows their order. */
static bool read_field_of_view(CameraKeys *keys, Camera *camera, Error *error)
{
    FieldOfView *view = &camera->view;
    Node object = keys->index->keys[keys->anchor->parent].node;
    keys->calibration->is_by_angle = true;
    for (ViewAxis axis = 0; axis < VIEW_AXES; axis++) {
        Node node = use(keys, FIELD_VIEW + axis, "");
        double angles[2];
        size_t count = node_peek_numbers(node, angles, 2);
        /* A pair is as in data sheets: H x V, unless its key starts with V. */
        ViewAxis first = axis != VIEW_UNSTATED ? axis
                         : count == 2          ? VIEW_ACROSS
                                               : axis_by_format(keys);
        for (size_t i = 0; i < count; i++) {
            ViewAxis meant = i == 0 ? first : first == VIEW_DOWN ? VIEW_ACROSS : VIEW_DOWN;
            if (!view->radians[meant] && !read_angle(node, angles[i], &view->radians[meant], error))
                return false;
        }
    }
    /* A viewer's settings have a bare "fov" too. */
    keys->calibration->is_doubtful =
        !view->radians[VIEW_ACROSS] && !view->radians[VIEW_DOWN] && !view->radians[VIEW_DIAGONAL];
    node_peek_numbers(node_member(object, "aspect|aspect_ratio|aspectRatio"), &view->aspect, 1);
    const Key *cx = find(keys, FIELD_CX);
    if (((cx && !cx->meaning.is_vague) || is_spelt(find(keys, FIELD_CENTRE), "point|cx|ppx")) &&
        !read_centre(keys, camera, error))
        return false;
    if (find_side(keys, FIELD_WIDTH) && find_side(keys, FIELD_HEIGHT) &&
        !read_size(keys, camera, error))
        return false;
    return !camera->width ||
           camera_apply_view(camera, camera->width, camera->height, object.label, error);
}

static bool fail_fisheye(CameraKeys *keys, Node node, Error *error)
{
    keys->calibration->is_fisheye = true;
    return fail_at_key(error, node,
                       ": a fisheye lens%s%.40s%s is not supported; undistort the images first",
                       json_is_string(node.value) ? " (" : "", node_string(node),
                       json_is_string(node.value) ? ")" : "");
}

static bool check_fisheye(CameraKeys *keys, Error *error)
{
    KeyIndex *index = keys->index;
    key_use(index, keys->anchor);
    const Key *places[] = {&index->keys[keys->anchor->parent], index->keys};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (places[i] == index->checked[i])
            continue;
        Node node = keys_find_fisheye(places[i]->node, &index->used);
        if (node.value)
            return fail_fisheye(keys, node, error);
        index->checked[i] = places[i];
    }
    return true;
}

static const char *model_name(const Key *key, bool is_realsense)
{
    static const char *const rs2_distortion[] = {
        "none",   "modified_brown_conrady", "inverse_brown_conrady",
        "ftheta", "brown_conrady",          "kannala_brandt4"};
    double number = -1;
    if (node_peek_numbers(key->node, &number, 1) == 0)
        return node_string(key->node);
    if (!is_realsense)
        return number == 0 ? "perspective" : "?"; /* the numbers of OAK's cameraType */
    return number_is_integer(number, 0, 5) ? rs2_distortion[(int)number] : "?";
}

static bool apply_model(CameraKeys *keys, Sensor *sensor, Error *error)
{
    const Key *key = find(keys, FIELD_MODEL), *list = find(keys, FIELD_LENS);
    Lens *lens = &sensor->modes->lens;
    if (!key) /* pyrealsense2 prints the terms after the model's name */
        return !is_spelt(list, "conrady") || lens_use_model(lens, list->node.key);
    const char *name = model_name(key, sensor->is_realsense);
    if (lens_distorts(lens))
        key_use(keys->index, key);
    if (lens_use_model(lens, name))
        return true;
    if (!key->meaning.is_vague || !lens_use_model(&(Lens){0}, name))
        return fail_at_key(error, key->node,
                           ": the lens model '%.40s' is not supported; expected plumb_bob, "
                           "rational_polynomial or brown_conrady, or undistort the images first",
                           name);
    notes_add(keys->notes, NOTE_WARNING,
              "%s: key '%s' names no known lens model, so the lens is read as OpenCV's",
              key->node.label, key->node.key);
    return true;
}

static bool read_lens_list(CameraKeys *keys, Node list, Lens *lens, Error *error)
{
    double values[CAMERA_NUMBERS_MAX];
    size_t count = node_peek_numbers(list, values, CAMERA_NUMBERS_MAX);
    bool is_known = lens_from_coefficients(values, count, lens);
    if (count == 4 && fmax(fabs(values[LENS_P1]), fabs(values[LENS_P2])) > TANGENTIAL_MAX &&
        !find(keys, FIELD_MODEL))
        notes_doubt(keys->notes, STATED_LENS,
                    "%s: key '%s' looks like a fisheye's k1 to k4, which is not supported; "
                    "undistort the images, give k1, k2, p1, p2 as --distortion",
                    list.label, list.key);
    return is_known || count < LENS_TERMS ||
           fail_at_key(error, list,
                       ": a lens model with %zu coefficients (thin prism or tilted) is not "
                       "supported; expected 4, 5 or 8",
                       count);
}

static bool read_lens(CameraKeys *keys, Lens *lens, Error *error)
{
    if (find(keys, FIELD_LENS))
        return read_lens_list(keys, use(keys, FIELD_LENS, ""), lens, error);
    double radial[3] = {0};
    node_peek_numbers(use(keys, FIELD_RADIAL, ""), radial, 3);
    *lens = (Lens){.terms = {[LENS_K1] = radial[0], [LENS_K2] = radial[1], [LENS_K3] = radial[2]}};
    node_peek_numbers(use(keys, FIELD_TANGENTIAL, ""), &lens->terms[LENS_P1], 2);
    for (unsigned i = 0; i < LENS_TERMS; i++)
        if (!node_optional_number(use(keys, FIELD_LENS_TERM + i, ""), &lens->terms[i], error))
            return false;
    /* Only a fisheye model has k4 without p1 or k5. */
    if (lens->terms[LENS_K4] != 0 && !find(keys, FIELD_LENS_TERM + LENS_P1) &&
        !find(keys, FIELD_LENS_TERM + LENS_K5))
        return fail_fisheye(keys, find(keys, FIELD_LENS_TERM + LENS_K4)->node, error);
    return true;
}

static bool read_pixels(CameraKeys *keys, Node object, const char *key, int *pixels, Error *error)
{
    double value = 0;
    Node node = keys_use(&keys->index->used, node_member(object, key));
    if (!node_optional_number(node, &value, error))
        return false;
    if (!number_is_integer(value, 0, PIXELS_MAX))
        return fail(error, "%s: key '%s' is %g; expected whole pixels", node.label, key, value);
    *pixels = (int)value;
    return true;
}

static bool read_crop_and_binning(CameraKeys *keys, Sensor *sensor, Error *error)
{
    Node object = keys->index->keys[keys->anchor->parent].node, roi = node_member(object, "roi");
    if (!node_member(roi, "x_offset").value) /* only ROS's form of a region is understood */
        roi.value = NULL;
    keys_use(&keys->index->used, roi);
    Region region;
    if (!read_pixels(keys, roi, "x_offset", &region.left, error) ||
        !read_pixels(keys, roi, "y_offset", &region.top, error) ||
        !read_pixels(keys, roi, "width", &region.width, error) ||
        !read_pixels(keys, roi, "height", &region.height, error) ||
        !read_pixels(keys, object, "binning_x", &region.binning_x, error) ||
        !read_pixels(keys, object, "binning_y", &region.binning_y, error))
        return false;
    sensor_apply_region(sensor, &region);
    return true;
}

bool sensor_from_keys(KeyIndex *index, const Key *anchor, Sensor *sensor, Calibration *calibration,
                      Notes *notes, Error *error)
{
    CameraKeys keys = {index, anchor, calibration, notes};
    *sensor = (Sensor){.count = 1,
                       .is_realsense = is_spelt(find(&keys, FIELD_CX), "ppx") ||
                                       is_spelt(find(&keys, FIELD_CENTRE), "ppx")};
    if (!check_fisheye(&keys, error))
        return false;
    bool ok = anchor->meaning.field >= FIELD_VIEW ? read_field_of_view(&keys, sensor->modes, error)
                                                  : read_pinhole(&keys, sensor->modes, error) &&
                                                        read_size(&keys, sensor->modes, error);
    if (!ok || !read_lens(&keys, &sensor->modes->lens, error) ||
        !apply_model(&keys, sensor, error) || !read_crop_and_binning(&keys, sensor, error))
        return false;
    if (sensor->is_realsense && anchor->owner.sees != SEES_COLOR)
        sensor_add_realsense_crops(sensor, false);
    return true;
}
