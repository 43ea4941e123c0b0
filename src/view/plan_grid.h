/* The grid of a plan, and its numbers along the left and the bottom edge. */
#pragma once

#include <stdint.h>

#include "base/transform.h"
#include "view/splat.h"

/* In pixels: the room that the numbers need at the left and at the bottom. */
int plan_grid_left(const PreviewParams *view);
int plan_grid_bottom(const PreviewParams *view);
/* Draws on the finished picture. If its edges lie along the output's axes, it names those. */
void plan_grid_draw(uint8_t *pixels, const PreviewParams *view, const Transform *eye_from_output);
