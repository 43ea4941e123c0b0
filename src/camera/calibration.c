#include "camera/calibration.h"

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
    if (later->color.count)
        calibration->color = later->color;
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
