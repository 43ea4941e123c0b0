#include "camera/rig.h"

#include <math.h>
#include <stdio.h>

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

static bool fit_sensor(const Sensor *sensor, const Image *image, Camera *camera, Notes *notes,
                       Error *error)
{
    const Camera *similar = NULL;
    for (const Camera *mode = sensor->modes; mode < sensor->modes + sensor->count; mode++) {
        if (mode->width == 0 || (mode->width == image->width && mode->height == image->height)) {
            *camera = *mode;
            if (mode->width == 0 && (fabs((mode->cx + 0.5) / image->width - 0.5) > 0.15 ||
                                     fabs((mode->cy + 0.5) / image->height - 0.5) > 0.15))
                notes_add(notes, NOTE_WARNING,
                          "%s: the principal point is far from the middle of a %dx%d image; is the "
                          "calibration for another size?",
                          sensor->source, image->width, image->height);
            return true;
        }
        if (!similar && same_aspect(mode->width, mode->height, image->width, image->height))
            similar = mode;
    }
    if (!similar)
        return fail_size(sensor, image, error);
    *camera = camera_resized(similar, image->width, image->height);
    notes_add(notes, NOTE_INFO, "camera %s is for %dx%d: scaled to %dx%d", sensor->source,
              similar->width, similar->height, image->width, image->height);
    return true;
}

static Camera assume_kinect(const Image *image, bool focal_given, Notes *notes)
{
    const Camera *kinect = &preset_at(0)->camera;
    double focal = kinect->fx * image->width / kinect->width;
    if (!focal_given && image->width != kinect->width)
        notes_add(notes, NOTE_WARNING,
                  "no camera given, and a Kinect frame is 640 wide, not %d: its focal length was "
                  "scaled to %g; give --camera, --intrinsics or --focal",
                  image->width, focal);
    return (Camera){
        .fx = focal, .fy = focal, .cx = (image->width - 1) / 2.0, .cy = (image->height - 1) / 2.0};
}

/* `camera` comes in as the default, for where there is no sensor. */
static bool settle_camera(const Sensor *sensor, const CameraFlags *flags, const Image *image,
                          Camera *camera, Notes *notes, Error *error)
{
    if (flags->has_intrinsics) {
        const double *k = flags->intrinsics;
        *camera = (Camera){.fx = k[0], .fy = k[1], .cx = k[2], .cy = k[3]};
        camera->lens = sensor->modes[0].lens;
    } else if (sensor->count && !fit_sensor(sensor, image, camera, notes, error)) {
        return false;
    }
    if (flags->focal > 0) {
        camera->fx = flags->focal;
        camera->fy = copysign(flags->focal, camera->fy);
    }
    if (flags->has_lens)
        camera->lens = flags->lens;
    camera->width = image->width;
    camera->height = image->height;

    if (!camera_centre_is_inside(camera))
        return fail(error,
                    "%s: the principal point (%g, %g) of %s lies outside this %dx%d image; give "
                    "the calibration of this image size",
                    image->label, camera->cx, camera->cy,
                    sensor->count && !flags->has_intrinsics ? sensor->source : "the intrinsics",
                    image->width, image->height);
    if (camera->fx < image->width / 12.0)
        notes_add(notes, NOTE_WARNING,
                  "a focal length of %g makes the view over 160 degrees wide; it must be in pixels",
                  camera->fx);
    return true;
}

static bool settle_color(Rig *rig, const Calibration *stated, const CameraFlags *flags,
                         const Image *depth, const Image *color, Notes *notes, Error *error)
{
    bool has_camera = stated->color.count || flags->has_intrinsics;
    if (!has_camera && !same_aspect(depth->width, depth->height, color->width, color->height))
        return fail(error,
                    "%s is %dx%d but %s is %dx%d: sizes differ; give registered images, or both "
                    "cameras with --camera or --color-camera",
                    depth->label, depth->width, depth->height, color->label, color->width,
                    color->height);
    rig->color = camera_resized(&rig->depth, color->width, color->height);
    if (!has_camera && !stated->has_extrinsics && !flags->has_lens) {
        bool same_size = depth->width == color->width && depth->height == color->height;
        rig->color_source = same_size ? COLOR_REGISTERED : COLOR_SAME_VIEW;
        if (!same_size)
            notes_add(notes, NOTE_INFO, "colour is %dx%d and depth %dx%d: taken as the same view",
                      color->width, color->height, depth->width, depth->height);
        return true;
    }

    rig->color_source = COLOR_SECOND_CAMERA;
    if (!has_camera)
        notes_add(notes, NOTE_WARNING,
                  "no colour camera given: it takes the depth camera's intrinsics; give "
                  "--color-camera or --color-intrinsics");
    if (stated->has_extrinsics)
        rig->depth_to_color = stated->depth_to_color;
    else
        notes_add(notes, NOTE_WARNING,
                  "no --extrinsics given: the colour camera is taken to stand where the depth "
                  "camera does");
    if (transform_distance(&rig->depth_to_color) > 2)
        notes_add(notes, NOTE_WARNING, "the cameras are %g m apart; extrinsics must be in metres",
                  transform_distance(&rig->depth_to_color));
    return settle_camera(&stated->color, flags, color, &rig->color, notes, error);
}

static bool settle_depth_model(Rig *rig, const Calibration *stated, double flag, const Image *depth,
                               Error *error)
{
    bool floats = depth->type == SAMPLE_F32;
    rig->encoding = stated->encoding ? stated->encoding : ENCODING_LINEAR;
    rig->depth_shift = stated->depth_shift;
    rig->depth_scale = flag > 0 ? flag : floats ? 1 : stated->depth_scale;
    rig->scale_assumed = rig->depth_scale == 0;
    if (rig->scale_assumed)
        rig->depth_scale = preset_at(0)->depth_scale;
    if (floats && rig->encoding != ENCODING_LINEAR)
        return fail(error, "%s: floats cannot be encoded depth; add --depth-encoding linear",
                    depth->label);
    if (flag > 0 && rig->encoding >= ENCODING_DISPARITY)
        return fail_usage(error, "--depth-scale means nothing for disparity; leave it out");
    return true;
}

bool rig_resolve(Rig *rig, const Calibration *found, const CameraChoices *choices,
                 const Image *depth, const Image *color, Notes *notes, Error *error)
{
    Calibration stated = *found;
    calibration_overlay(&stated, &choices->calibration);
    const CameraFlags *flags = &choices->depth;
    bool focal_given = flags->has_intrinsics || flags->focal > 0;
    *rig = (Rig){.source = flags->has_intrinsics ? "--intrinsics"
                           : focal_given         ? "--focal"
                           : stated.depth.count  ? stated.depth.source
                                                 : "kinect, assumed",
                 .depth_to_color = transform_identity()};
    if (!stated.depth.count)
        rig->depth = assume_kinect(depth, focal_given, notes);
    return settle_camera(&stated.depth, flags, depth, &rig->depth, notes, error) &&
           settle_depth_model(rig, &stated, choices->depth_scale, depth, error) &&
           (!color || settle_color(rig, &stated, &choices->color, depth, color, notes, error));
}

void rig_check_range(const Rig *rig, double nearest, double farthest, Notes *notes)
{
    /* A Kinect sees to 10 m, and nearly every indoor frame has something within 3 m. */
    bool far_for_a_kinect = farthest > 10 || (nearest > 3 && farthest > 6);
    if (rig->encoding >= ENCODING_DISPARITY)
        return;
    if (rig->scale_assumed && far_for_a_kinect)
        notes_add(notes, NOTE_WARNING,
                  "the depth is far for a Kinect at the assumed 1000 units a metre; state "
                  "--depth-scale (5000 for TUM and ICL-NUIM) or --camera (see --list-cameras)");
    else if (nearest > 20 || farthest < 0.1)
        notes_add(notes, NOTE_WARNING,
                  "all depth is %s at %g units a metre; check --depth-scale (1000 for millimetres)",
                  nearest > 20 ? "beyond 20 m" : "within 0.1 m", rig->depth_scale);
}
