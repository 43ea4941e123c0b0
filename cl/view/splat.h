/* What the preview's kernels get. It compiles as C and as OpenCL C, as params.h does. */
#pragma once

/* A point of a cloud, drawn as a disc, or a mesh's vertex. */
typedef struct {
    float position[3], normal[3];
    float radius;
    unsigned char color[3];
    unsigned char rank; /* how many halvings of the sample it survives */
} Splat;

/* The picture is drawn on a grid of samples, of which a pixel has `samples_per_side` squared. */
typedef struct {
    int width, height, samples_per_side; /* the first two in samples */
    float eye[3];                        /* the points have x right, y down and z forward */
    float focal, cx, cy;                 /* in samples */
    float plan_depth;    /* 0, or the view is orthographic, and draws all as large as at this z */
    float nearest;       /* the near plane's z */
    float radius_max;    /* of a disc, in samples */
    int shows_backs;     /* 0 culls back faces, to look into a room */
    float ambient;       /* the fraction of light that has no direction */
    int channels;        /* 3, or 4 for a clear background */
    float background[3]; /* from 0 to 255 */
} PreviewParams;
