#include "camera/fit.h"

#include <stdio.h>

#include "camera/load.h"
#include "text/roles.h"

static bool fail_size(const Sensor *sensor, const Image *image, Error *error)
{
    char sizes[CAMERA_MODES_MAX * 20] = "";
    for (int i = 0, at = 0; i < sensor->count; i++)
        at += snprintf(sizes + at, sizeof sizes - (size_t)at, "%s%dx%d", i ? ", " : "",
                       sensor->modes[i].width, sensor->modes[i].height);
    return fail(error,
                "%s: it is %dx%d, but camera %s is for %s, another aspect ratio; give the "
                "calibration of this image size",
                image->label, image->width, image->height, sensor->source, sizes);
}

static bool fits_unscaled(const Camera *mode, const Image *image)
{
    return mode->width == 0 || (mode->width == image->width && mode->height == image->height);
}

/* True if the mode has the image's size, or has no size and is centred on the image. */
static bool is_made_for(const Camera *mode, const Image *image)
{
    if (camera_awaits_size(mode) && mode->cx == 0 && mode->cy == 0)
        return true;
    return mode->width ? fits_unscaled(mode, image)
                       : camera_is_centred(mode, image->width, image->height);
}

static int count_made_for(const Sensor *sensor, const Image *image)
{
    int count = 0;
    for (int i = 0; i < sensor->count; i++)
        count += is_made_for(&sensor->modes[i], image);
    return count;
}

/*
 * The mode with the image's size, else the first with its aspect ratio, else NULL. Among different
 * cameras, exactly one must be for that size.
 */
static const Camera *find_mode(const Sensor *sensor, const Image *image)
{
    bool must_be_sure = sensor_has_alternatives(sensor);
    const Camera *similar = NULL;
    for (const Camera *mode = sensor->modes; mode < sensor->modes + sensor->count; mode++) {
        if (must_be_sure ? is_made_for(mode, image) && count_made_for(sensor, image) == 1
                         : fits_unscaled(mode, image))
            return mode;
        if (!must_be_sure && !similar &&
            same_aspect(mode->width, mode->height, image->width, image->height))
            similar = mode;
    }
    return similar;
}

bool calibration_may_fit(const Calibration *calibration, const Image *depth)
{
    const Sensor *sensors[] = {&calibration->depth, &calibration->color};
    for (size_t i = 0; i < COUNT_OF(sensors); i++) {
        const Camera *mode = find_mode(sensors[i], depth);
        if (count_made_for(sensors[i], depth) > 0 || (mode && mode->width))
            return true;
    }
    return false;
}

/* Fails with a list of the cameras that fit the image, or of all cameras if none does. */
static bool fail_alternatives(const Sensor *sensor, const Image *image, Error *error)
{
    int fitting = count_made_for(sensor, image);
    const char *first = NULL;
    Path file = calibration_file(sensor->source);
    error_set(error, ERROR_INPUT,
              "%s holds several cameras, and %s for the %dx%d of %s:", file.text,
              fitting ? "more than one is" : "none is", image->width, image->height, image->label);
    for (int i = 0; i < sensor->count; i++) {
        const Camera *mode = &sensor->modes[i];
        if (fitting && !is_made_for(mode, image))
            continue;
        error_append(error, "%s %s", first ? "," : "", sensor->names[i]);
        if (!camera_awaits_size(mode))
            error_append(error, mode->width ? " (fx %.5g, %dx%d)" : " (fx %.5g)", mode->fx,
                         mode->width, mode->height);
        first = first ? first : sensor->names[i];
    }
    return error_append(error, "; " CHOOSE_A_CAMERA, file.text, first);
}

void camera_assume_size_by_name(Camera *camera, const char *path)
{
    /* Stray Scanner's matrix is for its colour video, not its depth images. */
    if (words_match(path_name(path), "camera_matrix.csv"))
        camera_assume_size(camera, IPHONE_WIDTH, IPHONE_HEIGHT);
}

/* A data sheet's two angles hold for one shape of image, and a camera crops others from that. */
static bool fit_view(const Sensor *sensor, const Image *image, Camera *camera, Notes *notes,
                     Error *error)
{
    if (!camera_apply_view(camera, image->width, image->height, sensor->source, error))
        return false;
    if (!focal_lengths_agree(camera->fx, camera->fy))
        notes_doubt(notes, 0,
                    "%s: its field of view is for another shape than %dx%d, unless the pixels are "
                    "not square; state its width and height in the file, give --intrinsics",
                    sensor->source, image->width, image->height);
    return true;
}

bool sensor_fit(const Sensor *sensor, const Image *image, Camera *camera, Notes *notes,
                Error *error)
{
    if (sensor->kinect_version == 1) {
        *camera = camera_centred(image->width, image->height,
                                 sensor->modes->fx * image->width / sensor->modes->width);
        return true;
    }
    const Camera *mode = find_mode(sensor, image);
    if (!mode)
        return sensor_has_alternatives(sensor) ? fail_alternatives(sensor, image, error)
                                               : fail_size(sensor, image, error);
    *camera = *mode;
    if (sensor_has_alternatives(sensor))
        notes_add(notes, NOTE_DETAIL, "of the cameras in %s, only %s is for %dx%d, and is used",
                  sensor->source, sensor->names[mode - sensor->modes], image->width, image->height);
    Camera sized = *mode;
    if (mode->width == 0 && !is_made_for(mode, image)) {
        camera_assume_size_by_name(&sized, sensor->source);
        if (sized.width && same_aspect(sized.width, sized.height, image->width, image->height))
            mode = &sized;
        else
            notes_doubt(
                notes, 0,
                "%s: the principal point is far from the middle of a %dx%d image, as if it were "
                "for another size; state its width and height in the file, give --intrinsics",
                sensor->source, image->width, image->height);
    }
    if (sensor->is_realsense && image->width == 256 && image->height == 144 &&
        (mode->is_crop || mode->width > 256))
        notes_doubt(
            notes, 0,
            "%s: a RealSense's 256x144 image is a crop of 1920x1080 in one mode, and a whole "
            "view after decimation, and this one would be taken as %s; give --intrinsics",
            image->label, mode->is_crop ? "the crop" : "a whole view");
    if (camera_awaits_size(mode))
        return fit_view(sensor, image, camera, notes, error);
    if (fits_unscaled(mode, image))
        return true;
    *camera = camera_resized(mode, image->width, image->height);
    notes_add(notes, NOTE_INFO, "camera %s is for %dx%d: scaled to %dx%d", sensor->source,
              mode->width, mode->height, image->width, image->height);
    return true;
}

bool image_is_called_aligned(const char *path)
{
    Path folder = path_folder(path);
    const char *names[] = {path_name(path), path_name(folder.text)};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (roles_of(names[i], AS_FRAGMENT, NAMED_ALIGNED | NAMED_UNALIGNED) == NAMED_ALIGNED &&
            (i == 0 || roles_of(names[i], AS_FRAGMENT, NAMED_DEPTH | NAMED_COLOR)))
            return true;
    return false;
}

void calibration_drop_color_camera(Calibration *calibration)
{
    calibration->color = (Sensor){0};
    calibration->has_extrinsics = false;
}

void calibration_align_depth(Calibration *calibration)
{
    if (calibration->color.count) {
        calibration->depth = calibration->color;
        calibration->depth_shift = 0;
    }
    calibration_drop_color_camera(calibration);
}

void calibration_settle_views(Calibration *calibration, const Image *depth, const Image *color,
                              Notes *notes)
{
    if (!calibration->color.count || calibration->states_views)
        return;
    const Camera *own = find_mode(&calibration->depth, depth);
    const Camera *other = find_mode(&calibration->color, depth);
    bool has_color_size = other && is_made_for(other, depth) && calibration->depth.count;
    /* With a colour camera from another file, a size match is no evidence of alignment. */
    bool may_be_scaled = own && calibration->depth.source != calibration->color.source;
    if (other && image_is_called_aligned(depth->label) &&
        !name_has_role(depth->label, AS_FRAGMENT, NAMED_TO_DEPTH)) {
        notes_add(notes, NOTE_DETAIL,
                  "the depth's name says aligned, so the colour camera applies");
        calibration_align_depth(calibration);
    } else if (color && image_is_called_aligned(color->label) && color->width == depth->width &&
               color->height == depth->height) {
        /* If both cameras have this size, "aligned" may equally mean aligned to the colour. */
        if (has_color_size && own && !camera_equals(own, other) &&
            !roles_of(color->label, AS_HINT, NAMED_TO_DEPTH))
            notes_doubt(notes, 0,
                        "%s: its name says aligned, but not to which camera; add --aligned if the "
                        "depth was aligned to the colour, give --camera %s#depth if the colour was",
                        color->label, calibration->depth.source);
        else
            notes_add(notes, NOTE_DETAIL,
                      "the colour's name says aligned, so the depth camera applies to both");
        calibration_drop_color_camera(calibration);
    } else if (has_color_size && !may_be_scaled && !count_made_for(&calibration->depth, depth)) {
        notes_add(notes, NOTE_INFO,
                  "the depth has the colour camera's size, so it is taken as aligned to that");
        calibration_align_depth(calibration);
    } else if (own && other && camera_equals(own, other) &&
               sensor_has_alternatives(&calibration->depth)) {
        calibration_drop_color_camera(calibration);
    } else if (own && has_color_size && !camera_equals(own, other)) {
        notes_add(notes, NOTE_INFO,
                  "the depth is taken in its own camera's view; if it was aligned to the colour "
                  "camera, add --aligned");
    }
}
