#include "cli/option_files.h"

#include <string.h>

#include "camera/load.h"
#include "pose/load.h"

/* Returns the STATED_ flags of all that the options say about the cameras. */
static unsigned find_stated(const Command *command, bool has_extrinsics)
{
    const CameraChoices *cameras = &command->settings.load.cameras;
    return (cameras->depth.has_intrinsics ? STATED_INTRINSICS : 0U) |
           (cameras->depth.has_lens ? STATED_LENS : 0U) |
           (cameras->depth_scale > 0 || cameras->planes.far > 0 ? STATED_UNIT : 0U) |
           (command->color_camera || cameras->color.has_intrinsics ? STATED_COLOR_CAMERA : 0U) |
           (has_extrinsics ? STATED_EXTRINSICS : 0U) | (cameras->aligned ? STATED_ALIGNED : 0U) |
           (command->as_given ? STATED_AS_GIVEN : 0U);
}

/* Later ones override earlier ones: --camera, --color-camera, then options such as --extrinsics. */
static bool load_cameras(Command *command, Error *error)
{
    SourceChoices *source = &command->settings.source;
    CameraChoices *cameras = &command->settings.load.cameras;
    Calibration *chosen = &cameras->calibration, flags = *chosen, color = {0};
    *chosen = (Calibration){0};
    flags.encoding = command->encoding;
    if (command->camera && !calibration_load(command->camera, chosen, &command->notes, error))
        return false;
    if (command->color_camera &&
        !calibration_load_color(command->color_camera, &color, &command->notes, error))
        return false;
    if (command->extrinsics &&
        !extrinsics_load(command->extrinsics, &flags.color_from_depth, &command->notes, error))
        return false;
    calibration_overlay(chosen, &color);
    calibration_overlay(chosen, &flags);
    source->camera_given = command->camera || cameras->depth.has_intrinsics;
    source->focal_given = !source->camera_given && flags_give_focal(&cameras->depth);
    source->poses.camera_given = source->camera_given;
    source->poses.focal_given = source->focal_given;
    source->containers.given =
        (GivenParts){.depth_camera = source->camera_given || source->focal_given,
                     .color_camera = chosen->color.count || cameras->color.has_intrinsics,
                     .extrinsics = chosen->has_extrinsics};
    source->stated = cameras->stated = find_stated(command, flags.has_extrinsics);
    return notes_settle(&command->notes, cameras->stated, error);
}

/* A rounded rotation with less distortion than this moves points by under 1 mm per metre. */
#define DISTORTION_MAX 2e-3
/* In metres. A camera's mount with a longer translation was probably given in millimetres. */
#define MOUNT_DISTANCE_MAX 100

static bool load_transform(Command *command, Error *error)
{
    Transform *transform = &command->settings.place.transform;
    Sense stated = SENSE_UNSTATED;
    if (command->transform &&
        !transform_load(command->transform, transform, &stated, &command->notes, error))
        return false;
    if (stated == SENSE_INVERSE && command->settings.source.wants_poses)
        return fail(error,
                    "%s: it maps a world to a camera, and after poses either it or its inverse may "
                    "be meant; give the matrix to apply, under a name that states no direction",
                    command->transform);
    if (stated == SENSE_INVERSE)
        notes_add(&command->notes, NOTE_INFO, "%s maps world to camera, so its inverse is applied",
                  command->transform);
    if (transform_distortion(transform) > DISTORTION_MAX)
        notes_add(&command->notes, NOTE_WARNING,
                  "--transform is only nearly a rotation, and distorts by about %.1f%%; give it "
                  "more digits",
                  50 * transform_distortion(transform));
    if (transform_distance(transform) > MOUNT_DISTANCE_MAX && !command->settings.source.wants_poses)
        notes_add(
            &command->notes, NOTE_WARNING,
            "--transform moves the points by %.0f m; if it is in millimetres, give it in metres",
            transform_distance(transform));
    return true;
}

/* In metres. A chosen margin: longer than a vehicle, and shorter than a mount in millimetres. */
#define MOUNT_LENGTH_MAX 10

static bool load_mount(Command *command, Error *error)
{
    PoseChoices *poses = &command->settings.source.poses;
    const Calibration *chosen = &command->settings.load.cameras.calibration;
    Transform *mount = &poses->mount.body_from_camera;
    if (!poses->has_mount && chosen->has_mount) {
        poses->has_mount = true;
        poses->mount = (Mount){chosen->body_from_camera, .is_calibrated = true};
    }
    if (command->mount &&
        !transform_load(command->mount, mount, &(Sense){0}, &command->notes, error))
        return false;
    if (transform_distance(mount) > MOUNT_LENGTH_MAX)
        notes_doubt(&command->notes, 0,
                    "--mount puts the camera %.0f m from its body; give it in metres",
                    transform_distance(mount));
    return true;
}

/* Lists the files that options name, so that no output can overwrite one of them. */
static void list_for_guard(Command *command)
{
    Settings *settings = &command->settings;
    const char *files[] = {command->camera,    command->color_camera, command->extrinsics,
                           command->transform, command->mount,        command->lut};
    for (size_t i = 0; i < COUNT_OF(command->camera_files); i++) {
        if (files[i]) {
            command->camera_files[i] = calibration_file(files[i]);
            files[i] = command->camera_files[i].text;
        }
    }
    _Static_assert(sizeof files == sizeof settings->other_inputs, "the guard needs them all");
    memcpy(settings->other_inputs, files, sizeof files);
}

bool option_files_load(Command *command, Error *error)
{
    Settings *settings = &command->settings;
    list_for_guard(command);
    if (!load_cameras(command, error))
        return false;
    if (settings->place.has_transform && !load_transform(command, error))
        return false;
    if (!load_mount(command, error) ||
        !notes_settle(&command->notes, settings->source.stated, error))
        return false;
    return !command->lut || cube_load(command->lut, &settings->processing.lut, error);
}
