/* A pinhole camera with lens distortion. Pixel (u, v) has its centre at integer coordinates. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/*
 * A chosen margin: above focal lengths normalised by the image size (about 1) or given in metres,
 * and below any real one in pixels.
 */
#define FOCAL_PIXELS_MIN 2

/* The colour image that ARKit's intrinsics are for. */
enum { IPHONE_WIDTH = 1920, IPHONE_HEIGHT = 1440 };

enum { CAMERA_NUMBERS_MAX = 16 };

enum { LENS_K1, LENS_K2, LENS_P1, LENS_P2, LENS_K3, LENS_K4, LENS_K5, LENS_K6, LENS_TERMS };

/* OpenCV's rational model. A zeroed lens has no distortion. */
typedef struct {
    double terms[LENS_TERMS];
    double centre[2];  /* of distortion, on the plane z = 1; Azure Kinect only */
    bool half_cross;   /* Azure's Rational6KT has x y where OpenCV has 2 x y */
    bool radial_first; /* RealSense's tangential terms apply to the radially distorted point */
    double radius;     /* of the calibrated region on that plane; 0 if unstated */
} Lens;

typedef enum { VIEW_ACROSS, VIEW_DOWN, VIEW_DIAGONAL, VIEW_UNSTATED, VIEW_AXES } ViewAxis;

/* The angles between an image's outer edges. Zero means unstated. */
typedef struct {
    double radians[VIEW_AXES];
    double aspect; /* the view's width over its height */
} FieldOfView;

typedef struct {
    int width, height; /* 0 where the calibration does not say */
    double fx, fy, cx, cy;
    double shear; /* the matrix's skew over fx, which stays the same at any size */
    Lens lens;
    FieldOfView view; /* stands in for fx and fy until the size is known */
    bool is_crop;     /* cropped from a larger image, so the principal point may lie anywhere */
} Camera;

/* Takes 4, 5 or 8 coefficients in OpenCV's order, or more if the rest are zero. */
bool lens_from_coefficients(const double *values, size_t count, Lens *lens);
bool lens_model_is_fisheye(const char *name);
/* Interprets the coefficients by the named lens model. False if that model is not supported. */
bool lens_use_model(Lens *lens, const char *name);
bool lens_distorts(const Lens *lens);
/* The radius, on the plane z = 1, up to which the model is valid and does not fold back. */
double lens_valid_radius(const Lens *lens);

/* Reads a 3x3 camera matrix, row-major or column-major. Returns NULL, or a static error text. */
const char *camera_from_matrix(const double matrix[9], Camera *camera);
/* The same for a 3x3, 3x4 or 4x4 matrix, or for fx, fy, cx and cy. The count tells which. */
const char *camera_from_numbers(const double *values, size_t count, Camera *camera);
/* True if pixels with these focal lengths are nearly square, as real ones are. */
bool focal_lengths_agree(double fx, double fy);
/* False if it has distortion or skew. The kernels treat both as its lens. */
bool camera_is_plain_pinhole(const Camera *camera);
/* A camera without distortion. */
Camera camera_pinhole(int width, int height, double fx, double fy, double cx, double cy);
/* A pinhole with square pixels, and its principal point in the middle. */
Camera camera_centred(int width, int height, double focal);
/* True if it has a field of view that camera_apply_view has yet to turn into focal lengths. */
bool camera_awaits_size(const Camera *camera);
/* Sets the size and the focal lengths, and centres an unstated principal point. */
bool camera_apply_view(Camera *camera, int width, int height, const char *label, Error *error);
/* The same camera for an image of another size, pixel centres kept. */
Camera camera_resized(const Camera *camera, int width, int height);
/* The same camera for the part of its image that starts at this column and row. */
Camera camera_cropped(const Camera *camera, int left, int top, int width, int height);
/* Sets the size, if it is unstated and the principal point is near the middle of such an image. */
void camera_assume_size(Camera *camera, int width, int height);
/* True if its numbers are finite, and its focal lengths are in pixels or await the size. */
bool camera_is_in_pixels(const Camera *camera);
/* Fails unless camera_is_in_pixels. `label` names the camera's source in the message. */
bool camera_check_in_pixels(const Camera *camera, const char *label, Error *error);
bool camera_equals(const Camera *camera, const Camera *other);
bool camera_centre_is_inside(const Camera *camera);
/* True if the principal point lies within 15% of the middle of such an image, as real ones do. */
bool camera_is_centred(const Camera *camera, int width, int height);
/* A generous upper bound on the ratio of a point's distance to its depth. */
double camera_longest_ray(const Camera *camera);

/* True if the two sizes have the same aspect ratio, within 1%. */
bool same_aspect(int width, int height, int other_width, int other_height);
