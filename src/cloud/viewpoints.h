/* Where a scene's cameras stood and looked, and from that, which way is up. */
#pragma once

#include "base/transform.h"

/* In radians: how far down a camera usually looks. */
#define USUAL_TILT 0.35

/* Sums over cameras, in the output's axes. Empty when zeroed. */
typedef struct {
    double count;
    double eye[3], right[3], up[3], back[3];     /* `back` is against the line of sight */
    double right_by_right[3][3], up_by_up[3][3]; /* outer products */
    double first_back[3];
    double known_up[3]; /* zeros unless the poses or the surface tell */
} Viewpoints;

/* Adds a camera by its frame's transform, as in a Provenance. `known_up` may be zeros. */
void viewpoints_add(Viewpoints *viewpoints, const Transform *upright_from_output,
                    const double known_up[3]);
void viewpoints_add_all(Viewpoints *viewpoints, const Viewpoints *more);
/* As if each camera were rolled by a quarter turn. */
Viewpoints viewpoints_rolled(const Viewpoints *viewpoints);

/* These need at least one camera. */

/* The mean squared sine of the cameras' roll, if `up` is up. */
double viewpoints_roll(const Viewpoints *viewpoints, const double up[3]);
/* To axes with y up and the cameras' mean place at the origin, from where they look along -z. */
Transform viewpoints_level_from_output(const Viewpoints *viewpoints);
/* A rotation that brings up to y. If up is one of the axes, it only swaps and negates them. */
Transform viewpoints_y_up_from_output(const Viewpoints *viewpoints);
