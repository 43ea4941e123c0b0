/*
 * The pinhole camera and its lens. Distortion follows Brown, "Decentering Distortion of Lenses"
 * (1966), with OpenCV's rational radial factor. On the plane z = 1, with s = r^2:
 *
 *     r' = r (1 + k1 s + k2 s^2 + k3 s^3) / (1 + k4 s + k5 s^2 + k6 s^3)
 *
 * and p1 and p2 add the tangential terms. The kernels apply the model and invert it by iteration.
 * Unlike OpenCV, we use it only out to the radius where r' stops rising, since beyond that it has
 * no unique inverse. lens_valid_radius finds that radius by stepping outwards.
 */
#include "camera/camera.h"

#include <math.h>
#include <string.h>

#include "base/transform.h"
#include "text/words.h"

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

/* A chosen margin: above the 0.01 of real calibrations, and below the 0.25 from cx to cy at 4:3. */
#define PIXEL_ASPECT_TOLERANCE 0.15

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

bool lens_model_is_fisheye(const char *name)
{
    Squeezed model = words_squeeze_last(name);
    return words_contain(model.text,
                         "fisheye|equidist|equisolid|kannala|ftheta|omnidir|doublesphere") ||
           words_match(model.text, "equi|kb|kb4|kb8|fov|mei|omni|ds|ucm|eucm");
}

bool lens_use_model(Lens *lens, const char *name)
{
    Squeezed model = words_squeeze_last(name);
    if (lens_model_is_fisheye(name) || words_contain(model.text, "equirect|orthophoto|vr180"))
        return false;
    if (words_match(model.text, "none"))
        *lens = (Lens){0};
    /* In spite of its name, librealsense applies the inverse model in the same direction. */
    bool is_realsense = words_match(model.text, "inversebrownconrady|modifiedbrownconrady");
    lens->radial_first = is_realsense && (lens->terms[LENS_P1] != 0 || lens->terms[LENS_P2] != 0);
    return is_realsense || !*name || !lens_distorts(lens) ||
           words_match(model.text, "plumbbob|rationalpolynomial|brownconrady|brown|radtan|radtan8|"
                                   "radialtangential|pinhole|pinholeradtan|perspective|opencv|"
                                   "fullopencv|radial|simpleradial");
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
    if (k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1 || !(fabs(k[1]) <= fabs(k[0])))
        return "not a camera matrix; expected the rows fx 0 cx, 0 fy cy, 0 0 1";
    camera->shear = k[1] != 0 ? k[1] / k[0] : 0;
    camera->fx = k[0];
    camera->fy = k[4];
    camera->cx = k[2];
    camera->cy = k[5];
    return NULL;
}

bool focal_lengths_agree(double fx, double fy)
{
    return fabs(fabs(fy / fx) - 1) < PIXEL_ASPECT_TOLERANCE;
}

const char *camera_from_numbers(const double *values, size_t count, Camera *camera)
{
    double k[9];
    if (count == 4) {
        /* Other orders are in use, such as fx, cx, fy, cy. */
        if (!focal_lengths_agree(values[0], values[1]))
            return "four numbers, of which the first two differ widely; expected fx, fy, cx, cy";
        return camera_from_matrix(
            (double[]){values[0], 0, values[2], 0, values[1], values[3], 0, 0, 1}, camera);
    }
    if (count != 9 && count != 12 && count != 16)
        return "not a camera matrix; expected 3x3, 3x4 or 4x4 numbers, or fx, fy, cx, cy";
    for (size_t i = 0; i < 9; i++)
        k[i] = values[i / 3 * (count == 9 ? 3 : 4) + i % 3];
    const char *problem = camera_from_matrix(k, camera);
    if (!problem && count > 9 &&
        (values[3] != 0 || values[7] != 0 || values[11] != 0 ||
         (count == 16 && !matrix_is_affine(values))))
        return "not a camera matrix; expected zeros in the fourth row and column, then 1";
    return problem;
}

bool camera_is_plain_pinhole(const Camera *camera)
{
    return camera->shear == 0 && !lens_distorts(&camera->lens);
}

Camera camera_pinhole(int width, int height, double fx, double fy, double cx, double cy)
{
    return (Camera){.width = width, .height = height, .fx = fx, .fy = fy, .cx = cx, .cy = cy};
}

Camera camera_centred(int width, int height, double focal)
{
    return camera_pinhole(width, height, focal, focal, (width - 1) / 2.0, (height - 1) / 2.0);
}

bool camera_awaits_size(const Camera *camera)
{
    for (int axis = 0; axis < VIEW_AXES; axis++)
        if (camera->view.radians[axis] > 0)
            return true;
    return false;
}

bool camera_apply_view(Camera *camera, int width, int height, const char *label, Error *error)
{
    const double sides[VIEW_AXES] = {width, height, hypot(width, height), width};
    double focal[VIEW_AXES], any = 0, aspect = camera->view.aspect * height / width;
    for (int axis = VIEW_AXES - 1; axis >= 0; axis--) {
        double angle = camera->view.radians[axis];
        focal[axis] = angle > 0 ? sides[axis] / (2 * tan(angle / 2)) : 0;
        any = angle > 0 ? focal[axis] : any;
    }
    /* An aspect ratio other than the image's means that the pixels are not square. */
    double fy_over_fx = aspect > 0 && fabs(aspect - 1) > ASPECT_TOLERANCE ? aspect : 1;
    if (!focal[VIEW_ACROSS] && !focal[VIEW_DOWN] && !focal[VIEW_DIAGONAL] &&
        (width != height || fy_over_fx != 1))
        return fail(error,
                    "%s: its 'fov' does not say whether it spans the width or the height of %dx%d; "
                    "call the key hfov or vfov",
                    label, width, height);
    bool is_by_height = !focal[VIEW_ACROSS] && focal[VIEW_DOWN];
    camera->fx = is_by_height ? any / fy_over_fx : any;
    camera->fy = focal[VIEW_DOWN] ? focal[VIEW_DOWN] : any * fy_over_fx;
    if (camera->cx == 0 && camera->cy == 0) {
        camera->cx = (width - 1) / 2.0;
        camera->cy = (height - 1) / 2.0;
    }
    camera->width = width;
    camera->height = height;
    camera->view = (FieldOfView){0};
    return camera_check_in_pixels(camera, label, error);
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
    if (camera_awaits_size(camera))
        return isfinite((float)(fabs(camera->cx) + fabs(camera->cy)));
    return camera->fx > FOCAL_PIXELS_MIN && fabs(camera->fy) > FOCAL_PIXELS_MIN &&
           isfinite((float)(camera->fx + fabs(camera->fy) + fabs(camera->cx) + fabs(camera->cy)));
}

bool camera_check_in_pixels(const Camera *camera, const char *label, Error *error)
{
    return camera_is_in_pixels(camera) ||
           fail(error, "%s: fx = %g, fy = %g, cx = %g, cy = %g; expected them in pixels", label,
                camera->fx, camera->fy, camera->cx, camera->cy);
}

bool camera_equals(const Camera *camera, const Camera *other)
{
    bool same = camera->width == other->width && camera->height == other->height &&
                camera->fx == other->fx && camera->fy == other->fy && camera->cx == other->cx &&
                camera->cy == other->cy && camera->shear == other->shear;
    for (int i = 0; i < LENS_TERMS; i++)
        same &= camera->lens.terms[i] == other->lens.terms[i];
    for (int axis = 0; axis < VIEW_AXES; axis++)
        same &= camera->view.radians[axis] == other->view.radians[axis];
    return same && camera->view.aspect == other->view.aspect;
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
