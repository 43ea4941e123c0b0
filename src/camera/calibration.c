#include "camera/calibration.h"

void sensor_apply_region(Sensor *sensor, const Region *region)
{
    const Camera whole = sensor->modes[0], *seen = sensor->modes;
    int width = region->width, height = region->height;
    if (width && height &&
        (region->left || region->top || width != whole.width || height != whole.height)) {
        sensor->modes[0] = camera_cropped(&whole, region->left, region->top, width, height);
        sensor->modes[sensor->count++] = whole;
    }
    width = seen->width / (region->binning_x ? region->binning_x : 1);
    height = seen->height / (region->binning_y ? region->binning_y : 1);
    if ((region->binning_x > 1 || region->binning_y > 1) && width && height)
        sensor->modes[sensor->count++] = camera_resized(seen, width, height);
}

bool extrinsics_check(const Transform *depth_to_color, const char *label, Error *error)
{
    if (transform_is_rigid(depth_to_color) && transform_determinant(depth_to_color) > 0)
        return true;
    return fail(error, "%s: the extrinsics hold no rotation; expected an orthonormal 3x3 matrix",
                label);
}

void calibration_overlay(Calibration *calibration, const Calibration *later)
{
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
        calibration->depth_to_color = later->depth_to_color;
    }
    if (later->encoding != ENCODING_UNSTATED)
        calibration->encoding = later->encoding;
    if (later->depth_scale > 0) {
        calibration->depth_scale = later->depth_scale;
        calibration->scale_origin = later->scale_origin;
    }
}
