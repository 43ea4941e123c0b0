/* What the tracker keeps on the device. It compiles as C and as OpenCL C, as params.h does. */
#ifndef RGBD2PLY_TRACK_STATE_H
#define RGBD2PLY_TRACK_STATE_H

#include "track/constants.h"

/*
 * A pyramid is an array of floats: its levels from the finest to the coarsest, and in each level
 * one image for each of these channels. In all of them, 0 means no value. Inverse depth is linear
 * across a plane, so it interpolates exactly. Intensity runs from 1 to 256. Confidence is the
 * number of frames that saw a pixel's point, over FULL_CONFIDENCE_VIEWS, and at most 1.
 */
enum { CHANNEL_INVERSE_DEPTH, CHANNEL_INTENSITY, CHANNEL_CONFIDENCE, CHANNELS };
enum { COARSEST = PYRAMID_LEVELS - 1 };

/* The pinhole camera of one level, and where its images lie. */
typedef struct {
    int width, height;
    float fx, fy, cx, cy;
    float sharpness; /* it turns a share of the depth into _PIXELS: fx, or less if the depth is
                        noisy */
    int start;       /* of its first channel, in floats */
} Level;

static inline int channel_start(Level level, int channel)
{
    return level.start + channel * level.width * level.height;
}

static inline Level coarser(Level level)
{
    return (Level){.width = level.width / 2,
                   .height = level.height / 2,
                   .fx = level.fx / 2,
                   .fy = level.fy / 2,
                   .sharpness = level.sharpness < level.fx / 2 ? level.sharpness : level.fx / 2,
                   .cx = (level.cx - 0.5F) / 2,
                   .cy = (level.cy - 0.5F) / 2,
                   .start = channel_start(level, CHANNELS)};
}

static inline Level level_at(Level finest, int number)
{
    for (int i = 0; i < number; i++)
        finest = coarser(finest);
    return finest;
}

/* Counts over a frame's finest level; see statistics.cl. */
typedef struct {
    unsigned surface;                  /* the pixels that have a depth */
    unsigned edges_for, edges_against; /* votes on whether colour is registered with depth */
} FrameStatistics;

/* The planes a x + b y + c z = 1 that bound a view, as a room's walls or a table do. */
typedef struct {
    float planes[SHELL_PLANES_MAX][3];
    int count;
} Shell;

/* A point of a view's surface. Its normal points away from the camera, and is 0 if it has none. */
typedef struct {
    float place[3], normal[3];
} Surfel;

/* Surfels spread over a view, one array for each coordinate. The clutter's come first. */
enum { OUTLINE_SIZE = 256 };
typedef struct {
    float places[3][OUTLINE_SIZE], normals[3][OUTLINE_SIZE];
    int count, clutter_count;
    int is_one_box; /* it shows at most a floor and three faces, as the box's far side would */
} Outline;

/* The finest levels of two views, and the pose between their cameras. */
typedef struct {
    Level frame, model;
    float frame_from_model[12];
    float color_turn[3]; /* a small rotation vector that follows for the intensity; see step.cl */
} ViewPair;

/* Counts over a view's pixels; see changes.cl. */
typedef struct {
    unsigned still, changed;
    unsigned left_behind; /* the still ones that a motion would have changed */
} Changes;

/* The key frames that may have seen through a frame's points. */
typedef struct {
    Level views[MOVER_WITNESSES_MAX];
    float view_from_frame[MOVER_WITNESSES_MAX * 12];
    int count;
    float depth; /* the scene's median, in metres */
} Witnesses;

/* The degrees of freedom: rotation about x, y and z, and then translation along them. */
enum { DOF = 6 };
/* A symmetric matrix keeps its lower triangle, by rows. */
#define TRIANGLE(row, column) ((row) * ((row) + 1) / 2 + (column))
enum { TRIANGLE_SIZE = TRIANGLE(DOF, 0) };

/* The sums over one kind of residual r, with Jacobian J and weight w. */
enum {
    TERM_HESSIAN,                       /* w J^T J, the Gauss-Newton approximation */
    TERM_GRADIENT = TRIANGLE_SIZE,      /* w J^T r */
    TERM_WEIGHTS = TERM_GRADIENT + DOF, /* w */
    TERM_SQUARES,                       /* w r^2 */
    TERM_SIZE
};

/* What one iteration adds up over the model's pixels, each weighted by its confidence. */
enum {
    SUM_GEOMETRIC_TERM,
    SUM_PHOTOMETRIC_TERM = TERM_SIZE,
    SUM_MODEL_INTENSITY = 2 * TERM_SIZE, /* these two are over the inliers */
    SUM_FRAME_INTENSITY,
    SUM_COUNT
};

/*
 * If the focal length is unknown too, each term gets these sums more, after all others. F is the
 * residual's derivative by the focal length's logarithm.
 */
enum {
    FOCAL_COUPLING,      /* w F J */
    FOCAL_HESSIAN = DOF, /* w F^2 */
    FOCAL_GRADIENT,      /* w F r */
    FOCAL_SIZE
};
enum { TERMS = 2, SUM_COUNT_WITH_FOCAL = SUM_COUNT + TERMS * FOCAL_SIZE };

/* Counts of the model's pixels, each weighted by its confidence. */
enum {
    TALLY_ALL,
    TALLY_IN_VIEW, /* the pixels that project into the frame */
    TALLY_MATCHED, /* those that project onto a depth there */
    TALLY_INLIERS,
    TALLY_VIOLATIONS, /* of free space: the frame sees through the model's point */
    TALLY_SIZE
};

/* The moments of a value in the model and in the frame, over the inliers. */
enum {
    MOMENT_WEIGHTS,
    MOMENT_MODEL,
    MOMENT_FRAME,
    MOMENT_MODEL_MODEL,
    MOMENT_FRAME_FRAME,
    MOMENT_MODEL_FRAME,
    MOMENT_SIZE
};

/* What measures a pose: the shell's planes, the clutter that stands before them, and texture. */
enum { CUE_SHELL, CUE_CLUTTER, CUE_TEXTURE, CUES };

/* What is added up once an alignment has ended; see evidence.cl. */
enum {
    EVIDENCE_INFORMATION, /* a matrix for each cue */
    EVIDENCE_SURFACE = CUES * TRIANGLE_SIZE,
    EVIDENCE_CLUTTER = EVIDENCE_SURFACE + TALLY_SIZE,
    EVIDENCE_INTENSITY = EVIDENCE_CLUTTER + TALLY_SIZE,
    EVIDENCE_GRADIENT = EVIDENCE_INTENSITY + MOMENT_SIZE,
    EVIDENCE_COUNT = EVIDENCE_GRADIENT + MOMENT_SIZE
};

/* An alignment under way. */
typedef struct {
    ViewPair views;
    Shell shell;          /* the model's */
    float depth;          /* the model's median, in metres */
    float color_cost_max; /* what colour may add to the geometric cost, as a share of it */
    float violation_gate; /* in _PIXELS */
    float geometric_variance, photometric_variance;
    float gain;                       /* the frame's intensity over the model's */
    int level;                        /* -1 once it has ended */
    int level_iterations, iterations; /* on this level, and on all */
    float correction[DOF];            /* the sum of the steps since the guess, in radians */
    float evidence[EVIDENCE_COUNT];
} Alignment;

#endif
