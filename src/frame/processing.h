/* What the device does to every frame of a run. */
#pragma once

#include "image/cube.h"

enum { EDGE_FILTER_DEFAULT = 10, SMOOTH_RADIUS_DEFAULT = 3, SMOOTH_RADIUS_MAX = 16 };

/* Whoever fills it in frees `lut`. */
typedef struct {
    bool radial_depth; /* the images hold lengths along the rays */
    double min_depth, max_depth;
    int mask_min, stride;
    double edge_filter; /* the depth jump that is an edge, in pixel widths; 0: off */
    int smooth_radius;  /* 0: off */
    bool rgb_norm, drop_uncolored;
    uint8_t uncolored[3];
    ColorCube lut;
    bool keeps_float_color; /* the file holds it, so a texture unit's 8-bit weights would show */
    bool averages_color;    /* over frames or cells, so uncoloured points must be known as such */
    bool normals, mesh, organized;
    bool crops;        /* frame_crop will follow */
    bool drops_movers; /* movers_drop will follow */
    bool force_staged; /* rules the direct pipeline out, as a reader of the staged images must */
    bool dumps;        /* every image is made, even one that no later step reads */
} Processing;
