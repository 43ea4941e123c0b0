/* Turns the host's doubles into the structs that kernels take (cl/common/params.h). */
#pragma once

#include "camera/rgbd_camera.h"
#include "common/params.h"
#include "frame/processing.h"

DepthParams depth_params(const RgbdCamera *rgbd);
FrameParams frame_params(const RgbdCamera *rgbd, const Processing *processing);
PlacementParams placement_params(const RgbdCamera *rgbd, const Transform *output_from_camera);
LensParams lens_params(const Camera *camera);
ColorParams color_params(const RgbdCamera *rgbd, const Processing *processing);
TableParams table_params(const ColorCube *cube);

/* A depth jump of this many pixel widths, as a share of the depth. */
float jump_of(const Camera *camera, double pixel_widths);
