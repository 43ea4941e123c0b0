/* Rigid transforms in double precision. */
#pragma once

#include <stdbool.h>

/*
 * p' = R p + t, held as the top three rows of a 4x4 matrix. One that takes points from coordinate
 * frame a to frame b is named b_from_a.
 */
typedef struct {
    double m[3][4];
} Transform;

typedef struct {
    double x, y, z, w;
} Quaternion;

/* A camera's are x right and y down. OpenGL's have y up and z back; ROS's x forward and z up. */
typedef enum {
    AXES_CAMERA,
    AXES_OPENGL,
    AXES_ROS,
    AXES_FLOOR /* found from the scene, so axes_from_camera gives the identity */
} Axes;

Transform transform_identity(void);
Transform axes_from_camera(Axes axes);
/* Turns this unit vector onto y, and keeps x as near to x as it can. Axes are only swapped. */
Transform transform_y_up(const double up[3]);
Transform transform_scaling(double x, double y, double z);
/* From the first 12 numbers of a row-major 3x4 or 4x4 matrix. */
Transform transform_from_rows(const double *values);
/* From a row-major 3x3 rotation and a translation. */
Transform transform_from_parts(const double rotation[9], const double translation[3]);
/* The quaternion need not have unit length; a zero one gives a transform that is not finite. */
Transform transform_from_quaternion(Quaternion rotation, const double translation[3]);

/* Returns c_from_a. */
Transform transform_compose(const Transform *c_from_b, const Transform *b_from_a);
Transform transform_inverse(const Transform *transform);
/*
 * Scales the angle and the translation by `times`. R must be near a rotation, and comes out exact.
 */
Transform transform_times(const Transform *transform, double times);
/* Use w = 1 for a point and w = 0 for a direction. `in` and `out` may be the same. */
void transform_apply(const Transform *transform, const float in[3], double w, float out[3]);
/* For a kernel, and from one. A kernel's rotation is rounded, and comes out exact. */
void transform_to_floats(const Transform *transform, float rows[12]);
Transform transform_from_floats(const float rows[12]);

bool transform_is_finite(const Transform *transform);
/* The largest entry of R R^T - I: about twice the share by which it stretches. R must be finite. */
double transform_distortion(const Transform *transform);
/* True if R is orthonormal, allowing for a matrix printed to only a few digits. */
bool transform_is_rigid(const Transform *transform);
/* Negative if the transform mirrors. */
double transform_determinant(const Transform *transform);
/* The length of t. */
double transform_distance(const Transform *transform);
/* How far R turns, in radians. */
double transform_angle(const Transform *transform);
/* Of unit length, and w is not negative. R must be near a rotation. */
Quaternion transform_quaternion(const Transform *transform);

/* Turns a column-major square matrix into a row-major one, or back. */
void matrix_transpose(double *values, int size);
/* True if a row-major 4x4 matrix ends in 0 0 0 1. */
bool matrix_is_affine(const double values[16]);

/* The vector is the axis times the angle in radians, as OpenCV's rvec is. */
Quaternion quaternion_from_rotation_vector(const double vector[3]);
/* True if its length is 1, allowing for one printed to only a few digits. */
bool quaternion_is_unit(Quaternion rotation);
/* The rotation `fraction` of the way from `a` to `b`, by the shorter arc. */
Quaternion quaternion_slerp(Quaternion a, Quaternion b, double fraction);
