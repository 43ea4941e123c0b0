/* Place: decides where a prepared frame lies in the output. */
#pragma once

#include "frame/frame.h"

/* What follows the pose, in this order. */
typedef struct {
    bool has_transform;
    Transform transform;
    Axes axes;
    bool keeps_origin; /* even if it is too far away for floats */
} PlaceChoices;

Transform place_output_from_world(const PlaceChoices *choices);
/* Sets frame->output_from_camera, and the provenance's origin and view. It may add a doubt. */
void frame_place(Frame *frame, const PlaceChoices *choices);
/* Drops a placed frame's points outside the box. It must have been prepared with `crops`. */
void frame_crop(Frame *frame, const Bounds *box);
