/* What the host and the kernels share for the check of poses. It compiles as C and as OpenCL C. */
#ifndef RGBD2PLY_THUMBNAIL_H
#define RGBD2PLY_THUMBNAIL_H

/* A 640x480 image gets 64x48 cells. */
#define CHECK_CELLS 3072

/* One reading from each square cell of a depth image. */
typedef struct {
    int columns, rows;
    float fx, fy, cx, cy; /* in cells, whose corners have whole coordinates */
    LensParams lens;
    int has_lens, is_radial;
    float middle_depth;             /* the median, in metres */
    float readings[CHECK_CELLS][3]; /* the distorted ray's x and y, and the depth or 0 */
} Thumbnail;

/* Asks how well one thumbnail's points lie on the surface of another. */
typedef struct {
    int source, target;
    float target_from_source[12];
    int only_shifts; /* alignment leaves its rotation alone */
} Trial;

/* A trial's answer. It counts the source's points. */
typedef struct {
    int tried;
    int scored;   /* those that the target should have seen */
    int violated; /* those of them that lie in front of its surface */
    float score;  /* the sum over the scored; see agreement.cl */
    float gain;   /* that of the positive scores alone */
    float flat;   /* the length of the sum of those times their normals: `gain` for one plane */
} Agreement;

#endif
