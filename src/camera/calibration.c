#include "camera/calibration.h"

#include <sys/param.h>

/* As in ROS's image_geometry, the principal point is divided with no half-pixel correction. */
static Camera binned(Camera camera, int across, int down)
{
    camera.width /= across;
    camera.height /= down;
    camera.fx /= across;
    camera.fy /= down;
    camera.cx /= across;
    camera.cy /= down;
    return camera;
}

void sensor_apply_region(Sensor *sensor, const Region *region)
{
    const Camera whole = sensor->modes[0], *seen = sensor->modes;
    int width = region->width, height = region->height;
    if (width && height &&
        (region->left || region->top || width != whole.width || height != whole.height)) {
        sensor->modes[0] = camera_cropped(&whole, region->left, region->top, width, height);
        sensor->modes[sensor->count++] = whole;
    }
    int across = MAX(region->binning_x, 1), down = MAX(region->binning_y, 1);
    if ((across > 1 || down > 1) && seen->width >= across && seen->height >= down)
        sensor->modes[sensor->count++] = binned(*seen, across, down);
}

bool extrinsics_check(const Transform *color_from_depth, const char *label, Error *error)
{
    if (transform_is_rigid(color_from_depth) && transform_determinant(color_from_depth) > 0)
        return true;
    return fail(error, "%s: the extrinsics hold no rotation; expected an orthonormal 3x3 matrix",
                label);
}

void calibration_overlay(Calibration *calibration, const Calibration *later)
{
    if (later->is_picked) { /* no other camera of the file, or of an earlier one, applies */
        calibration->color.count = 0;
        calibration->has_extrinsics = false;
    }
    if (later->depth.count) {
        calibration->depth = later->depth;
        calibration->depth_shift = later->depth_shift;
    }
    if (later->color.count) {
        calibration->color = later->color;
        calibration->states_views = later->states_views;
    }
    if (later->has_extrinsics) {
        calibration->has_extrinsics = true;
        calibration->color_from_depth = later->color_from_depth;
    }
    if (later->has_mount) {
        calibration->has_mount = true;
        calibration->body_from_camera = later->body_from_camera;
    }
    if (later->encoding != ENCODING_UNSTATED)
        calibration->encoding = later->encoding;
    if (later->depth_scale > 0) {
        calibration->depth_scale = later->depth_scale;
        calibration->scale_origin = later->scale_origin;
    }
}
