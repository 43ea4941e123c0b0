#include "camera/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/unread.h"
#include "camera/readers.h"
#include "pose/load.h"
#include "pose/read_beside.h"
#include "pose/read_values.h"
#include "text/array_tree.h"
#include "text/key_values.h"
#include "text/paste.h"
#include "text/words.h"

/* An NPZ may hold images, such as OpenCV's maps, beside the camera. They are not unpacked. */
#define ARCHIVE_SIZE_MAX (256 * MEBIBYTE)
enum { ARCHIVE_NUMBERS_MAX = 1 << 18 };

static bool check_sensor(Sensor *sensor, const char *path, Error *error)
{
    sensor->source = path;
    for (int i = 0; i < sensor->count; i++)
        if (!camera_check_in_pixels(&sensor->modes[i], path, error))
            return false;
    return true;
}

typedef struct {
    const char *label, *name; /* of the file, and of the camera to pick from it (or NULL) */
    Calibration *calibration;
    Notes *notes;
} Loader;

static void start_afresh(Calibration *calibration)
{
    *calibration = (Calibration){.scale_origin = SCALE_FROM_FILE};
}

/* Reads the cameras in a parsed document, and releases it. */
static bool read_tree(const Loader *loader, Node root, Error *error)
{
    start_afresh(loader->calibration);
    bool ok =
        calibration_from_document(root, loader->name, loader->calibration, loader->notes, error);
    json_decref(root.value);
    return ok;
}

/* The last resort for any text. If it finds no camera key, `error` keeps the earlier message. */
static bool read_key_values(const Loader *loader, const char *text, Error *error)
{
    Error own;
    json_t *tree;
    if (!key_values_parse(text, &tree, error)) {
        json_decref(tree);
        return false;
    }
    bool ok = read_tree(loader, (Node){loader->label, "the top level", tree}, &own);
    if (!ok && !loader->calibration->holds_none)
        *error = own;
    return ok;
}

static bool read_text(const Loader *loader, Text *text, Error *error)
{
    text_blank_comments(text);
    paste_tidy(text->rest);
    Node root;
    if (document_is_python(text)) {
        error_set(error, ERROR_INPUT, "%s: it holds no camera; expected keys such as 'fx'",
                  text->label);
        return read_key_values(loader, text->rest, error);
    }
    bool is_json_or_xml = document_is_json(text) || document_is_xml(text);
    if (is_json_or_xml || document_is_yaml(text)) {
        if (document_parse(text, &root, error) && read_tree(loader, root, error))
            return true;
        /* Lines with colons may only look like YAML, unless the suffix or a directive says so. */
        bool is_certain = is_json_or_xml || words_match_suffix(text->label, "yaml|yml") ||
                          strstr(text->rest, "%YAML") || loader->calibration->is_fisheye;
        return !is_certain && read_key_values(loader, text->rest, error);
    }
    char *whole = strdup(text->rest); /* reading rows overwrites it */
    if (!whole)
        return fail_memory(error);
    bool ok = calibration_from_numbers(text, loader->calibration, loader->notes, error) ||
              read_key_values(loader, whole, error);
    free(whole);
    return ok;
}

/* numpy.savez(file, matrix, lens, rvecs, tvecs) stores its arguments as arr_0, arr_1 and so on. */
static bool name_by_position(json_t *arrays, Error *error)
{
    json_t *matrix = json_object_get(arrays, "arr_0"), *lens = json_object_get(arrays, "arr_1");
    size_t views = json_array_size(json_object_get(arrays, "arr_2"));
    bool has_views = views > 0 && views == json_array_size(json_object_get(arrays, "arr_3"));
    if (!matrix || json_object_size(arrays) != (has_views ? 4U : lens ? 2U : 1U))
        return true;
    return (json_object_set(arrays, "matrix", matrix) == 0 &&
            (!lens || json_object_set(arrays, "distortion", lens) == 0)) ||
           fail_memory(error);
}

/* Networks save a camera matrix for each frame. If all are equal, the first stands for them. */
static bool reduce_stacks(Node root, Error *error)
{
    FOR_EACH_MEMBER (member, root) {
        Shape shape = shape_of(member);
        json_t *first = json_array_get(member.value, 0);
        if (shape.axes != 3 || shape.sides[2] != 3 || !key_names_camera_matrix(member.key))
            continue;
        for (size_t i = 1; i < shape.sides[0]; i++)
            if (!json_equal(first, json_array_get(member.value, i)))
                return fail_at_key(error, member, " holds %zu different cameras; save one alone",
                                   shape.sides[0]);
        if (json_object_set(root.value, member.key, first) != 0)
            return fail_memory(error);
    }
    return true;
}

static bool read_arrays(const Loader *loader, ByteView file, Error *error)
{
    Node root = {loader->label, "the top level", NULL};
    bool ok = array_tree_parse(file, root.label, ARCHIVE_NUMBERS_MAX, &root.value, error) &&
              name_by_position(root.value, error) && reduce_stacks(root, error);
    if (ok && json_is_object(root.value))
        return read_tree(loader, root, error);
    ok = ok && calibration_from_array(root, loader->calibration, error);
    json_decref(root.value);
    return ok;
}

/* Applies FILE#depth or FILE#color to a format whose two cameras have no names of their own. */
static bool pick_by_role(const Loader *loader, Error *error)
{
    Calibration *calibration = loader->calibration;
    Owner wanted = {0};
    owner_add_words(&wanted, loader->name);
    if (!calibration->color.count || (wanted.sees != SEES_DEPTH && wanted.sees != SEES_COLOR))
        return fail(error, "%s: no camera is called '%.60s'; %s", loader->label, loader->name,
                    calibration->color.count ? "after the #, name depth or color"
                                             : "leave out the # and the name");
    if (wanted.sees == SEES_COLOR)
        calibration->depth = calibration->color;
    calibration->color.count = 0;
    calibration->has_extrinsics &= wanted.sees == SEES_COLOR;
    return true;
}

static bool read_bytes(const Loader *loader, ByteView file, Error *error)
{
    Calibration *calibration = loader->calibration;
    Text text = {0};
    start_afresh(calibration);
    bool ok = array_tree_recognises(file)
                  ? read_arrays(loader, file, error)
                  : text_copy(&text, file, loader->label, error) && read_text(loader, &text, error);
    text_free(&text);
    return ok && (!loader->name || calibration->is_picked || pick_by_role(loader, error)) &&
           check_sensor(&calibration->depth, loader->label, error) &&
           check_sensor(&calibration->color, loader->label, error);
}

bool calibration_parse(ByteView file, const char *label, Calibration *calibration, Notes *notes,
                       Error *error)
{
    return read_bytes(&(Loader){label, NULL, calibration, notes}, file, error);
}

static bool load_file(const char *path, const char *name, Calibration *calibration, Notes *notes,
                      Error *error)
{
    Bytes file = {0};
    start_afresh(calibration);
    size_t limit = words_match_suffix(path, "npz") ? ARCHIVE_SIZE_MAX : CALIBRATION_SIZE_MAX;
    bool ok = file_read_numbers(path, limit, &file, error);
    bool is_at_fault = ok ? file.size > 0 : path_is_file(path);
    ok = ok && read_bytes(&(Loader){file_label(path), name, calibration, notes}, bytes_view(&file),
                          error);
    if (!ok && is_at_fault && error->kind == ERROR_INPUT && !calibration->is_fisheye &&
        !strstr(error->message, "--intrinsics"))
        error_append(error, ", or give --intrinsics FX,FY,CX,CY");
    bytes_free(&file);
    return ok;
}

bool extrinsics_load(const char *path, Transform *color_from_depth, Notes *notes, Error *error)
{
    static const char azure_key[] = "\"CalibrationInformation\"";
    Bytes file = {0};
    bool ok = file_read_numbers(path, CALIBRATION_SIZE_MAX, &file, error);
    if (ok && memmem(file.data, file.size, azure_key, strlen(azure_key))) {
        Calibration whole;
        ok = calibration_parse(bytes_view(&file), file_label(path), &whole, notes, error) &&
             extrinsics_check(&whole.color_from_depth, file_label(path), error);
        *color_from_depth = whole.color_from_depth;
    } else if (ok) {
        ok = transform_parse(bytes_view(&file), file_label(path), USE_EXTRINSICS, color_from_depth,
                             &(Sense){0}, notes, error);
    }
    bytes_free(&file);
    return ok;
}

/* iai_kinect2 stores no image size. */
static bool load_kinect2_sensor(const char *folder, const char *name, int width, int height,
                                Sensor *sensor, Notes *notes, Error *error)
{
    Path path;
    Calibration file;
    if (!path_join(&path, folder, name, error) || !load_file(path.text, NULL, &file, notes, error))
        return false;
    *sensor = file.depth;
    sensor->source = folder;
    camera_assume_size(sensor->modes, width, height);
    return true;
}

static bool load_kinect2_folder(const char *folder, Calibration *calibration, Notes *notes,
                                Error *error)
{
    Path infrared, pose, shift;
    if (!path_join(&infrared, folder, "calib_ir.yaml", error) ||
        !path_join(&pose, folder, "calib_pose.yaml", error) ||
        !path_join(&shift, folder, "calib_depth.yaml", error))
        return false;
    if (!path_exists(infrared.text))
        return fail(error, "%s: no calib_ir.yaml in it; name an iai_kinect2 folder or a file",
                    folder);
    *calibration = (Calibration){.has_extrinsics = true, .depth_scale = 1000};
    if (!load_kinect2_sensor(folder, "calib_ir.yaml", 512, 424, &calibration->depth, notes,
                             error) ||
        !load_kinect2_sensor(folder, "calib_color.yaml", 1920, 1080, &calibration->color, notes,
                             error) ||
        !extrinsics_load(pose.text, &calibration->color_from_depth, notes, error))
        return false;
    if (!path_exists(shift.text))
        return true;
    Node root;
    double millimetres = 0;
    bool ok = document_load(shift.text, CALIBRATION_SIZE_MAX, &root, error) &&
              node_number(node_member(root, "depthShift"), &millimetres, error);
    calibration->depth_shift = millimetres / 1000;
    json_decref(root.value);
    return ok;
}

Path calibration_file(const char *name)
{
    Path file;
    const char *mark = path_exists(name) ? NULL : strrchr(name, '#');
    snprintf(file.text, sizeof file.text, "%.*s",
             (int)(mark ? (size_t)(mark - name) : strlen(name)), name);
    return file;
}

static bool load_any(const char *name, Calibration *calibration, Notes *notes, Error *error)
{
    const Preset *preset = preset_named(name);
    if (preset) {
        *calibration = preset_calibration(preset);
        return true;
    }
    if (path_is_folder(name))
        return load_kinect2_folder(name, calibration, notes, error);
    if (path_exists(name))
        return load_file(name, NULL, calibration, notes, error);
    Path file = calibration_file(name);
    if (!path_exists(file.text)) {
        error_set(error, strpbrk(name, "./") ? ERROR_INPUT : ERROR_USAGE,
                  "%s: no such calibration file or camera preset; see --list-cameras", name);
        return false;
    }
    bool ok = load_file(file.text, strrchr(name, '#') + 1, calibration, notes, error);
    calibration->depth.source = calibration->color.source = name;
    calibration->is_picked = true;
    return ok;
}

bool calibration_load(const char *name, Calibration *calibration, Notes *notes, Error *error)
{
    if (!load_any(name, calibration, notes, error))
        return false;
    calibration->has_extrinsics &= !calibration->is_picked || calibration->color.count;
    return true;
}

bool calibration_load_color(const char *name, Calibration *calibration, Notes *notes, Error *error)
{
    Calibration whole;
    if (!load_any(name, &whole, notes, error))
        return false;
    *calibration = (Calibration){.color = whole.color.count ? whole.color : whole.depth,
                                 .has_extrinsics = whole.has_extrinsics,
                                 .color_from_depth = whole.color_from_depth};
    return whole.depth.kinect_version != 2 ||
           fail(error, "--color-camera %s: " KINECT2_NEEDS_CALIBRATION, name);
}
