/* Calibrations in every syntax: cameras are sound, survive printing, and ignore line endings. */
#include <math.h>
#include <stdio.h>

#include "base/cursor.h"
#include "camera/load.h"
#include "check.h"
#include "input.h"
#include "text/array_tree.h"

static bool load(ByteView file, const char *pick, Calibration *calibration)
{
    static char name[64]; /* the calibration borrows it */
    Error error = {0};
    snprintf(name, sizeof name, "%s%s", input_as_file(file.data, file.size), pick);
    return succeeded(calibration_load(name, calibration, &(Notes){0}, &error), &error);
}

/* Prints the camera as "key = value" lines, which are YAML too if the sign is a colon. */
static void check_round_trip(const Camera *camera, const char *sign)
{
    static const char *const keys[] = {"fx", "fy", "cx", "cy", "width", "height", "k1",
                                       "k2", "p1", "p2", "k3", "k4",    "k5",     "k6"};
    double values[COUNT_OF(keys)] = {camera->fx, camera->fy,    camera->cx,
                                     camera->cy, camera->width, camera->height};
    memcpy(values + COUNT_OF(keys) - LENS_TERMS, camera->lens.terms, sizeof camera->lens.terms);
    char text[(COUNT_OF(keys) + 1) * 40], *end = text;
    end += sprintf(end, "skew%s %.17g\n", sign, camera->shear * camera->fx);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        end += sprintf(end, "%s%s %.17g\n", keys[i], sign, values[i]);
    Calibration read;
    bool ok = calibration_parse(view_of_text(text), "printed", &read, &(Notes){0}, &(Error){0});
    assert(ok && read.depth.count == 1 && fabs(read.depth.modes->shear - camera->shear) < 1e-12);
    read.depth.modes->shear = camera->shear; /* The division by fx may change its last bit. */
    assert(camera_equals(camera, read.depth.modes));
}

static void check_sensor(const Sensor *sensor, const Sensor *from_crlf)
{
    assert(sensor->count <= CAMERA_MODES_MAX && sensor->count == from_crlf->count);
    for (int i = 0; i < sensor->count; i++) {
        assert(camera_equals(&sensor->modes[i], &from_crlf->modes[i]));
        if (camera_awaits_size(&sensor->modes[i]))
            continue;
        check_camera(&sensor->modes[i]);
        check_round_trip(&sensor->modes[i], i % 2 ? ":" : " =");
    }
}

static void check_calibration(ByteView file, const char *pick)
{
    const Image image = {.label = "image", .width = 64, .height = 48, .type = SAMPLE_U16};
    Calibration found, other;
    ByteView crlf = array_tree_recognises(file) ? file : with_crlf(file.data, file.size);
    bool ok = load(file, pick, &found), other_ok = load(crlf, pick, &other);
    assert(ok == other_ok);
    if (!ok)
        return;
    assert(found.depth.count > 0);
    check_sensor(&found.depth, &other.depth);
    check_sensor(&found.color, &other.color);
    assert(found.depth_scale >= 0 && found.depth_scale == other.depth_scale);
    assert(!found.has_extrinsics || transform_is_rigid(&found.color_from_depth));

    RgbdCamera rgbd;
    Error error = {0};
    const CameraChoices choices = {.aligned = *pick};
    if (succeeded(rgbd_camera_resolve(&rgbd, &found, &choices, (FoundFocal){0}, &image, &image,
                                      &(Notes){0}, &error),
                  &error))
        check_cameras(&rgbd, &image, &image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_calibration((ByteView){data, size}, size % 4 ? "" : "#color");
    Transform color_from_depth;
    Error error = {0};
    const char *path = input_as_file(data, size);
    if (succeeded(extrinsics_load(path, &color_from_depth, &(Notes){0}, &error), &error))
        assert(transform_is_finite(&color_from_depth) && transform_is_rigid(&color_from_depth));
    return 0;
}
