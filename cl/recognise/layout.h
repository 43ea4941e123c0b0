/* What the kernels that recognise a place share with the host. It compiles as C and as OpenCL C. */
#ifndef RGBD2PLY_RECOGNISE_LAYOUT_H
#define RGBD2PLY_RECOGNISE_LAYOUT_H

#include "track/state.h"

/* Features are sought on so many levels of a pyramid, at most one in a square cell with this side.
 */
enum { FEATURE_LEVELS = 3, CORNER_CELL_PIXELS = 4 };
enum { FEATURES_MAX = 512 };
/* A descriptor has this grid of histograms, each with a bin for this many directions. */
enum { DESCRIPTOR_SIDE = 4, DIRECTIONS = 8, DESCRIPTOR_SIZE = 128 };
/* The length of every descriptor, as a vector of bytes. */
#define DESCRIPTOR_LENGTH 512.0F

typedef struct {
    float strength; /* in greys a pixel; 0 if the cell has no corner */
    float inverse_depth;
    short u, v;
    int level;
} Corner;

/* A key frame's features, one array for each coordinate. Beyond `count`, all are 0. */
typedef struct {
    float places[3][FEATURES_MAX]; /* in the camera's axes */
    int sizes[FEATURES_MAX];       /* a patch's samples lie 2 to this power metres apart */
    unsigned char descriptors[DESCRIPTOR_SIZE][FEATURES_MAX];
    int count;
} Features;

typedef struct {
    int model, frame; /* two key frames */
} KeyPair;

/* On a CPU a work-item takes several of the model's features, to load the frame's less often. */
enum { NEAREST_CPU_ROWS = 8 };

/* The frame's feature that is most like one of the model's. */
typedef struct {
    int feature;
    float distance,
        second_distance; /* squared, of unit descriptors; the second is the next best's */
} Nearest;

/* A pair of key frames has so many searches for a motion that fits their shapes. */
enum { SHAPE_SEARCHES = 128 };

typedef struct {
    Outline outline;
    Level view; /* the level of its pyramid that the other's outline is compared with */
    float depth;
} Shape;

/* The best motion that a search has found. */
typedef struct {
    float frame_from_model[12];
    float score;
} ShapeFit;

#endif
