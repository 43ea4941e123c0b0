#include "frame/place.h"

/* In metres. From 2^14 on, floats lie 2^-9 apart, so they round by up to a millimetre. */
#define FAR_FROM_ORIGIN 16384

void frame_place(Frame *frame, Axes axes)
{
    static const Transform to_axes[] = {
        [AXES_CAMERA] = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        [AXES_OPENGL] = {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}},
        [AXES_ROS] = {{{0, 0, 1, 0}, {-1, 0, 0, 0}, {0, -1, 0, 0}}},
    };
    frame->to_output = transform_compose(&to_axes[axes], &frame->info.pose);
    frame->provenance.upright = provenance_upright(&frame->to_output, frame->rig.depth.fy < 0);
    viewpoints_add(&frame->provenance.viewpoints, &frame->provenance.upright);
    if (transform_distance(&frame->to_output) > FAR_FROM_ORIGIN)
        notes_add(&frame->notes, NOTE_WARNING,
                  "the poses lie over 16 km from the origin, where floats round coordinates by a "
                  "millimetre or more; subtract an offset from them");
}
