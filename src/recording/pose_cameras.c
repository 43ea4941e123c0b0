#include "recording/pose_cameras.h"

#include <math.h>

#include "base/file.h"
#include "base/path.h"
#include "text/number.h"

/*
 * As a share of the focal length. A chosen margin: cameras this close differ by under 2 mm a metre.
 */
#define SAME_CAMERA_TOLERANCE 1e-3

static bool is_same_camera(const Camera *stated, const Camera *other)
{
    bool has_sizes = stated->width && other->width;
    Camera own = has_sizes ? camera_resized(stated, other->width, other->height) : *stated;
    double most = fmax(fmax(fabs(own.fx - other->fx), fabs(own.fy - other->fy)),
                       fmax(fabs(own.cx - other->cx), fabs(own.cy - other->cy)));
    return most <= SAME_CAMERA_TOLERANCE * fabs(own.fx) &&
           (!lens_distorts(&own.lens) || lens_distorts(&other->lens));
}

static bool has_camera(const Sensor *sensor, const Camera *camera)
{
    for (int i = 0; i < sensor->count; i++)
        if (is_same_camera(camera, &sensor->modes[i]))
            return true;
    return false;
}

static bool make_camera(const PoseCamera *stated, const char *label, Camera *camera, Error *error)
{
    bool has_size = number_is_integer(stated->width, 1, IMAGE_SIDE_MAX) &&
                    number_is_integer(stated->height, 1, IMAGE_SIDE_MAX);
    *camera = camera_pinhole(has_size ? (int)stated->width : 0, has_size ? (int)stated->height : 0,
                             stated->fx, stated->fy, stated->cx, stated->cy);
    for (size_t i = 0; i < COUNT_OF(stated->lens); i++) {
        if (!isfinite(stated->lens[i]))
            return fail(error, "%s: a lens term is no number; fill it in", label);
        camera->lens.terms[i] = stated->lens[i];
    }
    return camera_check_in_pixels(camera, label, error);
}

bool pose_camera_apply(const PoseCamera *stated, const char *path, bool focal_given,
                       FrameInfo *frame, Error *error)
{
    const char *label = file_label(path);
    FrameCamera *own = &frame->camera;
    Calibration found;
    /* An app has read the same table already. Loading the frame reports a broken calibration. */
    if (!stated || own->stated_in == label ||
        (own->stated_in && path_is_same_file(own->stated_in, path)) ||
        !frame_calibration(frame, &found, &(Notes){0}, &(Error){0}))
        return true;
    const char *other = found.depth.source;
    bool is_stated = found.depth.count && other && !preset_named(other);
    if (stated->fx == 0)
        return is_stated || focal_given ||
               fail(error,
                    "%s: beside the poses it has a camera, which cannot be read from there; give "
                    "it as --camera, or as --intrinsics with any lens and depth scale",
                    label);
    Camera camera;
    if (!make_camera(stated, label, &camera, error))
        return false;
    is_stated = is_stated && !path_is_same_file(other, path);
    if (is_stated &&
        (has_camera(&found.depth, &camera) || has_camera(&found.color, &camera) || focal_given))
        return true;
    if (is_stated)
        return fail(error,
                    "%s and %s state different cameras for %s; give the true one as --camera or "
                    "--intrinsics",
                    label, other, frame->depth.name);
    own->stated_in = label;
    own->depth = camera;
    own->depth_scale = found.depth_scale;
    own->scale_origin = found.scale_origin;
    return true;
}
