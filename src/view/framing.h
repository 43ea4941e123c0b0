/* Places the preview's eye near the cameras, upright, and fits the scene into the picture. */
#pragma once

#include "cloud/viewpoints.h"
#include "view/preview_sample.h"

/*
 * To the eye's x right, y down and z forward, with the cameras' mean place at the origin. The eye
 * is moved from its default by `right` and `up`, in degrees.
 */
Transform framing_eye_from_output(const Viewpoints *viewpoints, double right, double up);
/* The same for a plan, which looks straight down. The origin stays. */
Transform framing_plan_from_output(const Viewpoints *viewpoints);
/* For a sample in those axes that is not empty. Fills in `view` from `eye` to `shows_backs`. */
bool framing_fit(PreviewParams *view, const PreviewSample *sample, bool is_fused, bool is_plan,
                 Error *error);
