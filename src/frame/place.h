/* Place: decides where a prepared frame lies in the output. */
#pragma once

#include "frame/frame.h"

typedef enum { AXES_CAMERA, AXES_OPENGL, AXES_ROS } Axes;

/* Sets frame->to_output, and the provenance's `upright` and viewpoints, from the pose and axes. */
void frame_place(Frame *frame, Axes axes);
