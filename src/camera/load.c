#include "camera/load.h"

#include <string.h>
#include <strings.h>

#include "base/path.h"
#include "camera/readers.h"

typedef bool DocumentReader(Node root, Calibration *calibration, Notes *notes, Error *error);

static bool with_document(Text *text, DocumentReader *read, Calibration *calibration, Notes *notes,
                          Error *error)
{
    Node root;
    bool ok = document_parse(text, &root, error) && read(root, calibration, notes, error);
    json_decref(root.value);
    return ok;
}

static bool read_extrinsics(Node root, Calibration *calibration, Notes *notes, Error *error)
{
    (void)notes;
    Node azure = node_member(root, "CalibrationInformation");
    if (azure.value)
        return calibration_from_azure(azure, calibration, error);
    calibration->has_extrinsics = true;
    return extrinsics_from_document(root, &calibration->depth_to_color, error);
}

static bool read_depth_shift(Node root, Calibration *calibration, Notes *notes, Error *error)
{
    (void)notes;
    double millimetres;
    if (!node_number(node_member(root, "depthShift"), &millimetres, error))
        return false;
    calibration->depth_shift = millimetres / 1000;
    return true;
}

static bool check_sensor(Sensor *sensor, const char *path, Error *error)
{
    sensor->source = path;
    for (int i = 0; i < sensor->count; i++) {
        const Camera *camera = &sensor->modes[i];
        if (!camera_is_in_pixels(camera))
            return fail(error, "%s: fx = %g, fy = %g, cx = %g, cy = %g; expected them in pixels",
                        path, camera->fx, camera->fy, camera->cx, camera->cy);
    }
    return true;
}

const char *calibration_unsupported_format(const char *path)
{
    static const char *const formats[][2] = {{".mat", "a MATLAB file"}, {".pkl", "a pickle"},
                                             {".pickle", "a pickle"},   {".npz", "a NumPy archive"},
                                             {".npy", "a NumPy array"}, {".h5", "an HDF5 file"}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(path_suffix(path), formats[i][0]) == 0)
            return formats[i][1];
    return NULL;
}

static bool read_text(Text *text, Calibration *calibration, Notes *notes, Error *error)
{
    text_blank_comments(text);
    if (document_is_json(text) || document_is_yaml(text))
        return with_document(text, calibration_from_document, calibration, notes, error);
    if (text->rest[strspn(text->rest, " \t\n")] == '<')
        return calibration_from_pcl_xml(text, calibration, error);
    calibration->depth.count = 1;
    return camera_from_text(text, calibration->depth.modes, error);
}

static bool check_sensors(Calibration *calibration, const char *path, Error *error)
{
    return check_sensor(&calibration->depth, path, error) &&
           check_sensor(&calibration->color, path, error);
}

bool calibration_parse(ByteView file, const char *label, Calibration *calibration, Notes *notes,
                       Error *error)
{
    Text text;
    *calibration = (Calibration){.scale_origin = SCALE_FROM_FILE};
    bool ok = text_copy(&text, file, label, error) && read_text(&text, calibration, notes, error);
    text_free(&text);
    return ok && check_sensors(calibration, label, error);
}

static bool load_file(const char *path, Calibration *calibration, Notes *notes, Error *error)
{
    Text text;
    *calibration = (Calibration){.scale_origin = SCALE_FROM_FILE};
    bool ok = text_load(&text, path, CALIBRATION_SIZE_MAX, error) &&
              read_text(&text, calibration, notes, error);
    if (!ok && text.bytes.size > 0 && calibration_unsupported_format(path))
        error_set(error, ERROR_INPUT,
                  "%s: it is %s, which cannot be read; give its numbers as --intrinsics "
                  "FX,FY,CX,CY and --depth-scale N",
                  path, calibration_unsupported_format(path));
    text_free(&text);
    return ok && check_sensors(calibration, path, error);
}

bool calibration_load_extrinsics(const char *path, Transform *depth_to_color, Error *error)
{
    Text text;
    Calibration found = {0};
    bool ok = text_load(&text, path, CALIBRATION_SIZE_MAX, error);
    if (ok) {
        text_blank_comments(&text);
        ok = document_is_json(&text) || document_is_yaml(&text)
                 ? with_document(&text, read_extrinsics, &found, NULL, error)
                 : extrinsics_from_text(&text, &found.depth_to_color, error);
    }
    text_free(&text);
    *depth_to_color = found.depth_to_color;
    return ok && extrinsics_check(depth_to_color, path, error);
}

/* iai_kinect2 stores no image size. */
static bool load_kinect2_sensor(const char *folder, const char *name, int width, int height,
                                Sensor *sensor, Notes *notes, Error *error)
{
    Path path;
    Calibration file;
    if (!path_join(&path, folder, name, error) || !load_file(path.text, &file, notes, error))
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
        !calibration_load_extrinsics(pose.text, &calibration->depth_to_color, error))
        return false;
    if (!path_exists(shift.text))
        return true;
    Text text;
    bool ok = text_load(&text, shift.text, CALIBRATION_SIZE_MAX, error) &&
              with_document(&text, read_depth_shift, calibration, NULL, error);
    text_free(&text);
    return ok;
}

bool calibration_load(const char *name, Calibration *calibration, Notes *notes, Error *error)
{
    const Preset *preset = preset_named(name);
    if (preset) {
        *calibration = preset_calibration(preset);
        return true;
    }
    if (path_is_folder(name))
        return load_kinect2_folder(name, calibration, notes, error);
    if (path_exists(name))
        return load_file(name, calibration, notes, error);
    error_set(error, strpbrk(name, "./") ? ERROR_INPUT : ERROR_USAGE,
              "%s: no such calibration file or camera preset; see --list-cameras", name);
    return false;
}

bool calibration_load_color(const char *name, Calibration *calibration, Notes *notes, Error *error)
{
    Calibration whole;
    if (!calibration_load(name, &whole, notes, error))
        return false;
    *calibration = (Calibration){.color = whole.color.count ? whole.color : whole.depth,
                                 .has_extrinsics = whole.has_extrinsics,
                                 .depth_to_color = whole.depth_to_color};
    return true;
}
