#include "camera/camera.h"

#include <math.h>
#include <string.h>

#include "base/transform.h"

/* On the plane z = 1, so about tan(80 degrees). Wider lenses need a fisheye model. */
#define RADIUS_MAX 6.0
/* Step of the search for the valid radius: one pixel at a focal length of 500. */
#define RADIUS_STEP 0.002

/*
 * How far the principal point may be from the middle, as a fraction of the image size. Both are
 * chosen margins: above the offsets of real cameras (0.03 for TUM freiburg1), and below the 0.25 of
 * a calibration for half the size. Assuming a size is stricter, as it leads to rescaling.
 */
#define CENTRED_TOLERANCE 0.15
#define ASSUMED_SIZE_TOLERANCE 0.06

/* Allows for rounded sizes: 1296x968 is 0.4% off 4:3, and 848x480 is 0.6% off 16:9. */
#define ASPECT_TOLERANCE 0.01

/* A safety factor on camera_longest_ray's sum, which is itself an upper bound. */
#define RAY_MARGIN 2

bool lens_from_coefficients(const double *values, size_t count, Lens *lens)
{
    *lens = (Lens){0};
    for (size_t i = 0; i < count; i++) {
        if (i < LENS_TERMS)
            lens->terms[i] = values[i];
        else if (values[i] != 0)
            return false;
    }
    return count == 0 || count == 4 || count == 5 || count >= LENS_TERMS;
}

bool lens_distorts(const Lens *lens)
{
    for (int i = 0; i < LENS_TERMS; i++)
        if (lens->terms[i] != 0)
            return true;
    return false;
}

double lens_valid_radius(const Lens *lens)
{
    const double *k = lens->terms;
    double limit = lens->radius > 0 ? fmin(lens->radius, RADIUS_MAX) : RADIUS_MAX, previous = 0;
    for (int step = 1; step * RADIUS_STEP < limit; step++) {
        double r = step * RADIUS_STEP, s = r * r;
        double numerator = 1 + s * (k[LENS_K1] + s * (k[LENS_K2] + s * k[LENS_K3]));
        double denominator = 1 + s * (k[LENS_K4] + s * (k[LENS_K5] + s * k[LENS_K6]));
        double distorted = r * numerator / denominator;
        if (!(distorted > previous))
            return r - RADIUS_STEP;
        previous = distorted;
    }
    return limit;
}

const char *camera_from_matrix(const double matrix[9], Camera *camera)
{
    double k[9];
    memcpy(k, matrix, sizeof k);
    if (k[2] == 0 && k[5] == 0)
        matrix_transpose(k, 3);
    if (k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1)
        return "not a camera matrix; expected the rows fx 0 cx, 0 fy cy, 0 0 1";
    if (k[1] != 0)
        return "a camera with skew is not supported; expected 0 after fx";
    camera->fx = k[0];
    camera->fy = k[4];
    camera->cx = k[2];
    camera->cy = k[5];
    return NULL;
}

Camera camera_resized(const Camera *camera, int width, int height)
{
    double across = (double)width / camera->width, down = (double)height / camera->height;
    Camera resized = *camera;
    resized.width = width;
    resized.height = height;
    resized.fx *= across;
    resized.fy *= down;
    resized.cx = (camera->cx + 0.5) * across - 0.5;
    resized.cy = (camera->cy + 0.5) * down - 0.5;
    return resized;
}

Camera camera_cropped(const Camera *camera, int left, int top, int width, int height)
{
    Camera cropped = *camera;
    cropped.width = width;
    cropped.height = height;
    cropped.cx -= left;
    cropped.cy -= top;
    cropped.is_crop = true;
    return cropped;
}

void camera_assume_size(Camera *camera, int width, int height)
{
    if (camera->width == 0 && fabs(camera->cx / width - 0.5) < ASSUMED_SIZE_TOLERANCE &&
        fabs(camera->cy / height - 0.5) < ASSUMED_SIZE_TOLERANCE) {
        camera->width = width;
        camera->height = height;
    }
}

bool camera_is_in_pixels(const Camera *camera)
{
    return camera->fx > FOCAL_PIXELS_MIN && fabs(camera->fy) > FOCAL_PIXELS_MIN &&
           isfinite((float)(camera->fx + fabs(camera->fy) + fabs(camera->cx) + fabs(camera->cy)));
}

bool camera_equals(const Camera *camera, const Camera *other)
{
    bool same = camera->width == other->width && camera->height == other->height &&
                camera->fx == other->fx && camera->fy == other->fy && camera->cx == other->cx &&
                camera->cy == other->cy;
    for (int i = 0; i < LENS_TERMS; i++)
        same &= camera->lens.terms[i] == other->lens.terms[i];
    return same;
}

bool camera_centre_is_inside(const Camera *camera)
{
    return camera->cx >= -0.5 && camera->cx <= camera->width - 0.5 && camera->cy >= -0.5 &&
           camera->cy <= camera->height - 0.5;
}

bool camera_is_centred(const Camera *camera, int width, int height)
{
    return fabs((camera->cx + 0.5) / width - 0.5) <= CENTRED_TOLERANCE &&
           fabs((camera->cy + 0.5) / height - 0.5) <= CENTRED_TOLERANCE;
}

double camera_longest_ray(const Camera *camera)
{
    double across = (camera->width + fabs(camera->cx)) / camera->fx;
    double down = (camera->height + fabs(camera->cy)) / fabs(camera->fy);
    return RAY_MARGIN *
           (1 + across + down + RADIUS_MAX + hypot(camera->lens.centre[0], camera->lens.centre[1]));
}

bool same_aspect(int width, int height, int other_width, int other_height)
{
    return fabs((double)width * other_height / ((double)other_width * height) - 1) <=
           ASPECT_TOLERANCE;
}
