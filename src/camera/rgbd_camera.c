#include "camera/rgbd_camera.h"

#include <math.h>

#include "base/hash.h"
#include "camera/fit.h"
#include "image/packed.h"

/* Width over focal length is 2 tan(fov / 2), so this is a field of view of 161 degrees. */
#define WIDTH_PER_FOCAL_MAX 12.0

/* CARLA spreads 24 bits over a kilometre. */
#define RGB24_PER_METRE (0xFFFFFF / 1000.0)

/* Metres. A chosen margin: above real baselines, and below the same given in millimetres. */
#define BASELINE_MAX 2

static bool was_found_for(FoundFocal focal, const Image *depth)
{
    return focal.pixels > 0 && focal.width == depth->width && focal.height == depth->height;
}

/* If nothing states a camera, guess the sensor from the image's size. */
static bool assume_camera(RgbdCamera *rgbd, Sensor *sensor, const CameraChoices *choices,
                          FoundFocal focal, const Image *depth, Error *error)
{
    const Preset *preset = preset_of_size(depth->width, depth->height);
    if (!preset && (focal.is_sought || was_found_for(focal, depth))) {
        const Camera *kinect = &preset_at(0)->camera;
        double stand_in =
            kinect->fx * hypot(depth->width, depth->height) / hypot(kinect->width, kinect->height);
        rgbd->depth = camera_centred(depth->width, depth->height, stand_in);
        rgbd->source = "a stand-in, until tracking finds the focal length";
        return true;
    }
    if (!preset && !(choices->stated & STATED_AS_GIVEN)) {
        bool is_wide = kinect2_has_color_size(depth->width, depth->height) ||
                       kinect2_has_color_size(2 * depth->width, 2 * depth->height);
        return fail(
            error,
            "%s: nothing states its camera, and %dx%d is %s size; give --focal F "
            "in pixels or as in 90deg, --intrinsics FX,FY,CX,CY or --camera FILE, or %s",
            depth->label, depth->width, depth->height, is_wide ? "many a camera's" : "no Kinect's",
            is_wide ? "--camera kinect2 for depth that is registered to a Kinect v2's colour"
                    : "--camera kinect for a Kinect's field of view");
    }
    *sensor = preset_calibration(preset ? preset : preset_at(0)).depth;
    rgbd->source = sensor->kinect_version == 1 ? "kinect, assumed" : "kinect2, assumed";
    rgbd->camera_assumed = true;
    return true;
}

static void apply_flags(const CameraFlags *flags, int width, Camera *camera)
{
    const double *k = flags->intrinsics;
    if (flags->has_intrinsics)
        *camera = (Camera){.fx = k[0], .fy = k[1], .cx = k[2], .cy = k[3], .lens = camera->lens};
    double focal =
        flags->field_of_view > 0 ? width / (2 * tan(flags->field_of_view / 2)) : flags->focal;
    if (focal > 0) {
        camera->fx = focal;
        camera->fy = copysign(focal, camera->fy);
    }
    if (flags->has_lens)
        camera->lens = flags->lens;
}

/* On entry `camera` holds the default, which is used if the sensor has no modes. */
static bool resolve_camera(const Sensor *sensor, const CameraFlags *flags, const Image *image,
                           Camera *camera, Notes *notes, Error *error)
{
    if (flags->has_intrinsics) {
        camera->lens = sensor_has_alternatives(sensor) ? (Lens){0} : sensor->modes[0].lens;
        if (lens_distorts(&camera->lens) && !flags->has_lens)
            notes_add(notes, NOTE_WARNING,
                      "the lens of %s applies beside the intrinsics given; for rectified images, "
                      "add --distortion 0,0,0,0 or --color-distortion 0,0,0,0",
                      sensor->source);
    } else if (sensor->count && !sensor_fit(sensor, image, camera, notes, error)) {
        return false;
    }
    apply_flags(flags, image->width, camera);
    camera->width = image->width;
    camera->height = image->height;

    if (!camera_centre_is_inside(camera) && !camera->is_crop)
        return fail(error,
                    "%s: the principal point (%g, %g) of %s lies outside this %dx%d image; give "
                    "the calibration of this image size",
                    image->label, camera->cx, camera->cy,
                    sensor->count && !flags->has_intrinsics ? sensor->source : "the intrinsics",
                    image->width, image->height);
    if (camera->fx < image->width / WIDTH_PER_FOCAL_MAX && flags->field_of_view == 0)
        notes_doubt(notes, 0,
                    "%s: a focal length of %g makes the view over 160 degrees wide; give it in "
                    "pixels, or as an angle such as 90deg",
                    image->label, camera->fx);
    return true;
}

static bool has_kinect2_size(const Image *depth)
{
    const Preset *preset = preset_of_size(depth->width, depth->height);
    return preset && preset == preset_named("kinect2");
}

static bool fail_sizes(const Image *depth, const Image *color, Error *error)
{
    return fail(error, "%s is %dx%d but %s is %dx%d: sizes differ; %s", depth->label, depth->width,
                depth->height, color->label, color->width, color->height,
                has_kinect2_size(depth) && kinect2_has_color_size(color->width, color->height)
                    ? KINECT2_NEEDS_CALIBRATION
                    : "give registered images, or both cameras with --camera or --color-camera");
}

static bool resolve_color(RgbdCamera *rgbd, const Calibration *stated, const CameraFlags *flags,
                          const Image *depth, const Image *color, Notes *notes, Error *error)
{
    bool has_camera = stated->color.count || flags->has_intrinsics;
    if (!has_camera && !same_aspect(depth->width, depth->height, color->width, color->height))
        return fail_sizes(depth, color, error);
    rgbd->color = camera_resized(&rgbd->depth, color->width, color->height);
    if (!has_camera && !stated->has_extrinsics && !flags->has_lens) {
        bool same_size = depth->width == color->width && depth->height == color->height;
        /* The picture is the middle of libfreenect2's "big depth", not a scaled copy. */
        if (!same_size && kinect2_has_color_size(depth->width, depth->height) &&
            kinect2_has_color_size(color->width, color->height)) {
            rgbd->color_source = COLOR_SECOND_CAMERA;
            rgbd->color = camera_cropped(&rgbd->depth, 0, (depth->height - color->height) / 2,
                                         color->width, color->height);
            return true;
        }
        rgbd->color_source = same_size ? COLOR_REGISTERED : COLOR_SAME_VIEW;
        if (!same_size)
            notes_add(notes, NOTE_INFO, "colour is %dx%d and depth %dx%d: taken as the same view",
                      color->width, color->height, depth->width, depth->height);
        return true;
    }

    rgbd->color_source = COLOR_SECOND_CAMERA;
    if (!has_camera)
        notes_doubt(notes, 0,
                    "%s: nothing states the intrinsics of its camera; give --color-camera or "
                    "--color-intrinsics",
                    color->label);
    rgbd->has_extrinsics = stated->has_extrinsics;
    if (stated->has_extrinsics)
        rgbd->color_from_depth = stated->color_from_depth;
    else if (stated->color.count && stated->depth.count &&
             !camera_equals(stated->depth.modes, stated->color.modes))
        notes_doubt(notes, STATED_COLOR_CAMERA,
                    "%s states two cameras, but not where the colour's stands; add --aligned if "
                    "the depth is aligned to the colour, give --extrinsics if it is not",
                    stated->color.source);
    if (transform_distance(&rgbd->color_from_depth) > BASELINE_MAX)
        notes_doubt(notes, 0,
                    "%s: its camera stands %g m from the depth's; give the extrinsics in metres",
                    color->label, transform_distance(&rgbd->color_from_depth));
    return resolve_camera(&stated->color, flags, color, &rgbd->color, notes, error);
}

/* These encodings come from renderers, so a calibration's scale does not apply. */
static bool resolve_rendered_depth(RgbdCamera *rgbd, const Calibration *stated, double flag,
                                   const Image *depth, Error *error)
{
    rgbd->encoding = stated->encoding;
    if (rgbd->planes.far > 0) {
        rgbd->far_value = rgbd->encoding == ENCODING_OPENGL
                              ? z_buffer_far_value(depth)
                              : packed_far_value(packed_layout(rgbd->encoding));
        rgbd->depth_scale = rgbd->far_value / (rgbd->planes.far - rgbd->planes.near);
        rgbd->depth_shift = rgbd->planes.near;
        return true;
    }
    rgbd->depth_scale = flag > 0 ? flag : rgbd->encoding == ENCODING_RGB24 ? RGB24_PER_METRE : 1;
    return flag > 0 || rgbd->encoding == ENCODING_RGB24 || image_holds_floats(depth) ||
           fail(error,
                "%s: whole numbers of inverse depth have no usual scale; give --depth-scale the "
                "value that stands for 1 m",
                depth->label);
}

static bool resolve_depth_model(RgbdCamera *rgbd, const Calibration *stated, double flag,
                                const Image *depth, Error *error)
{
    if (stated->encoding == ENCODING_INVERSE || encoding_takes_planes(stated->encoding))
        return resolve_rendered_depth(rgbd, stated, flag, depth, error);
    bool floats = image_holds_floats(depth);
    bool in_metres = floats && stated->scale_origin != SCALE_FROM_BOP;
    rgbd->encoding = stated->encoding ? stated->encoding : ENCODING_LINEAR;
    rgbd->depth_shift = stated->depth_shift;
    rgbd->depth_scale = flag > 0 ? flag : in_metres ? 1 : stated->depth_scale;
    rgbd->scale_assumed =
        flag == 0 && rgbd->encoding == ENCODING_LINEAR &&
        (in_metres || stated->depth_scale == 0 || stated->scale_origin == SCALE_ASSUMED);
    rgbd->is_metres_by_ros = in_metres && stated->scale_origin == SCALE_FROM_ROS;
    rgbd->integer_scale = stated->scale_origin == SCALE_FROM_FILE ? stated->depth_scale : 0;
    /* libfreenect2 gives its floats in millimetres. */
    if (rgbd->integer_scale == 0 && (stated->depth.kinect_version == 2 || has_kinect2_size(depth)))
        rgbd->integer_scale = preset_named("kinect2")->depth_scale;
    if (rgbd->depth_scale == 0)
        rgbd->depth_scale = preset_at(0)->depth_scale;
    if (depth->type == SAMPLE_F32 && rgbd->encoding != ENCODING_LINEAR)
        return fail(error, "%s: floats cannot be encoded depth; add --depth-encoding linear",
                    depth->label);
    if (flag > 0 && encoding_is_disparity(rgbd->encoding))
        return fail_usage(error, "--depth-scale means nothing for disparity; leave it out");
    return true;
}

/* Makes the colour camera, with its flags, the one camera of both images. */
static void obey_aligned(Calibration *stated, const CameraFlags *flags, const Image *image,
                         Notes *notes)
{
    Camera sized = {
        .width = image->width, .height = image->height, .lens = stated->color.modes->lens};
    if (flags->has_intrinsics)
        stated->color = (Sensor){.source = "--color-intrinsics", .modes = {sized}, .count = 1};
    for (int i = 0; i < stated->color.count; i++)
        apply_flags(flags, image->width, &stated->color.modes[i]);
    if (!stated->color.count && stated->depth.count && !stated->depth.kinect_version &&
        !sensor_has_alternatives(&stated->depth))
        notes_add(notes, NOTE_DETAIL,
                  "--aligned: %s states one camera, which is taken as the colour's",
                  stated->depth.source);
    calibration_align_depth(stated);
}

bool rgbd_camera_resolve(RgbdCamera *rgbd, const Calibration *found, const CameraChoices *choices,
                         FoundFocal focal, const Image *depth, const Image *color, Notes *notes,
                         Error *error)
{
    Calibration stated = *found;
    calibration_overlay(&stated, &choices->calibration);
    if (choices->aligned)
        obey_aligned(&stated, &choices->color, color ? color : depth, notes);
    else if (!choices->depth.has_intrinsics && !choices->color.has_intrinsics)
        calibration_settle_views(&stated, depth, color, notes);
    if (color && color->is_infrared && color->width == depth->width &&
        color->height == depth->height &&
        !(choices->stated & (STATED_COLOR_CAMERA | STATED_EXTRINSICS)))
        calibration_drop_color_camera(&stated);
    const CameraFlags *color_flags = choices->aligned ? &(CameraFlags){0} : &choices->color;
    const CameraFlags *flags = &choices->depth;
    *rgbd = (RgbdCamera){.source = flags->has_intrinsics     ? "--intrinsics"
                                   : flags_give_focal(flags) ? "--focal"
                                                             : stated.depth.source,
                         .depth = camera_centred(depth->width, depth->height, 1),
                         .planes = choices->planes,
                         .color_from_depth = transform_identity()};
    rgbd->lacks_focal = !stated.depth.count && !flags_give_focal(flags);
    if (rgbd->lacks_focal && !assume_camera(rgbd, &stated.depth, choices, focal, depth, error))
        return false;
    if (choices->aligned && stated.depth.kinect_version == 1)
        stated.depth.modes->fx = stated.depth.modes->fy = KINECT_COLOR_FOCAL;
    if (!resolve_camera(&stated.depth, flags, depth, &rgbd->depth, notes, error)) {
        if (calibration_may_fit(&(Calibration){.color = stated.color}, depth))
            error_append(error, ", or add --aligned if the depth is aligned to the colour");
        return false;
    }
    if (rgbd->lacks_focal && was_found_for(focal, depth)) {
        rgbd->depth.fx = rgbd->depth.fy = focal.pixels;
        rgbd->source = "found from the frames";
    }
    return resolve_depth_model(rgbd, &stated, choices->depth_scale, depth, error) &&
           (!color || resolve_color(rgbd, &stated, color_flags, depth, color, notes, error)) &&
           notes_settle(notes, choices->stated, error);
}

bool rgbd_camera_needs_defaults(const Calibration *found, const CameraChoices *choices)
{
    Calibration stated = *found;
    calibration_overlay(&stated, &choices->calibration);
    bool has_unit = choices->depth_scale > 0 || stated.encoding > ENCODING_LINEAR ||
                    (stated.depth_scale > 0 && stated.scale_origin != SCALE_ASSUMED);
    return !has_unit || !(stated.depth.count || flags_give_focal(&choices->depth));
}

static uint64_t hash_sensor(uint64_t hash, const Sensor *sensor, const CameraFlags *flags)
{
    int count = sensor->count && !flags->has_intrinsics ? sensor->count : 1;
    for (int i = 0; i < count; i++) {
        Camera camera = sensor->count ? sensor->modes[i] : preset_at(0)->camera;
        apply_flags(flags, 1, &camera);
        hash = hash_numbers(hash, (double[]){camera.fx, camera.fy, camera.cx, camera.cy}, 4);
        hash = hash_numbers(hash, camera.lens.terms, LENS_TERMS) + camera.lens.radial_first;
        if (camera.shear != 0)
            hash = hash_numbers(hash, &camera.shear, 1);
        if (camera_awaits_size(&camera))
            hash = hash_bytes(hash, &camera.view, sizeof camera.view);
    }
    return hash;
}

uint64_t rgbd_camera_hash(const Calibration *found, const CameraChoices *choices, bool has_color)
{
    Calibration stated = *found;
    calibration_overlay(&stated, &choices->calibration);
    double scale = choices->depth_scale > 0 ? choices->depth_scale
                   : stated.depth_scale > 0 ? stated.depth_scale
                                            : preset_at(0)->depth_scale;
    double encoding = stated.encoding ? stated.encoding : ENCODING_LINEAR;
    uint64_t hash = hash_numbers(0, (double[]){scale, encoding, stated.depth_shift}, 3);
    if (choices->planes.far > 0)
        hash = hash_numbers(hash, (double[]){choices->planes.near, choices->planes.far}, 2);
    hash = hash_sensor(hash, &stated.depth, &choices->depth);
    if (choices->aligned)
        hash = hash_sensor(hash_text(hash, "aligned"), &stated.color, &choices->color);
    if (has_color &&
        (stated.color.count || choices->color.has_intrinsics || choices->color.has_lens))
        hash = hash_sensor(hash, &stated.color, &choices->color);
    for (int row = 0; row < 3 && has_color && stated.has_extrinsics; row++)
        hash = hash_numbers(hash, stated.color_from_depth.m[row], 4);
    return hash;
}
