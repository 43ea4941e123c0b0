/* One frame's images in, packed records out: the door to the fused and staged pipelines. */
#pragma once

#include "camera/rig.h"
#include "cloud/cloud.h"
#include "common/params.h"
#include "device/queue.h"
#include "image/cube.h"

enum { EDGE_FILTER_DEFAULT = 10, SMOOTH_RADIUS_DEFAULT = 3, SMOOTH_RADIUS_MAX = 16 };

/* What is done to every frame of a run. */
typedef struct {
    double min_depth, max_depth;
    int mask_min, stride;
    double edge_filter; /* the jump in pixel footprints; 0: off */
    int smooth_radius;  /* 0: off */
    bool rgb_norm, drop_uncolored;
    uint8_t uncolored[3];
    ColorCube lut;
    bool mesh, organized, force_staged;
} Processing;

/* All of it is borrowed. */
typedef struct {
    const Image *depth, *color, *mask; /* the last two may be NULL */
    const Rig *rig;
    const Processing *processing;
    Transform to_output;
    RecordLayout layout;
    int slot;                /* 0 or 1: its place in the staged arrays, where a merge takes turns */
    const char *dump_folder; /* NULL, or where each stage is saved */
} Conversion;

typedef struct {
    size_t pixels[PIXEL_STATUS_COUNT]; /* by verdict, among those that the stride leaves */
    float nearest, farthest;           /* the depth of the points */
    bool staged;
} PixelCounts;

/* The cloud lies in the lane, until that is next used. */
bool convert_frame(DeviceQueue *queue, const Conversion *conversion, Cloud *cloud,
                   PixelCounts *counts, Error *error);

static inline size_t counts_points(const PixelCounts *counts)
{
    return counts->pixels[PIXEL_KEPT] + counts->pixels[PIXEL_UNCOLORED];
}
