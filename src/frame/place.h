/* Place: decides where a prepared frame lies in the output. */
#pragma once

#include "frame/frame.h"
#include "level/patches.h"

/* What follows the pose, in this order. */
typedef struct {
    bool has_transform;
    Transform transform;
    Axes axes;
    bool keeps_origin; /* even if it is too far away for floats */

    /* What place_level finds: */
    bool has_floor;
    Transform floor; /* the move that AXES_FLOOR stands for */
    double up[3];    /* in the output's axes, or zeros */
} PlaceChoices;

Transform place_output_from_world(const PlaceChoices *choices);
/*
 * Finds the floor under AXES_FLOOR, and else the up if that shows. `seen` tells of the frames that
 * gave the patches, which these choices have placed. A refusal starts with `name`.
 */
bool place_level(PlaceChoices *choices, const Patches *patches, const Provenance *seen,
                 const char *name, Notes *notes, Error *error);
/* Sets frame->output_from_camera, and the provenance's origin and view. It may add a doubt. */
void frame_place(Frame *frame, const PlaceChoices *choices);
/* Drops a placed frame's points outside the box. It must have been prepared with `crops`. */
void frame_crop(Frame *frame, const Bounds *box);
