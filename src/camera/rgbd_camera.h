/* Resolves, for one frame, which cameras took it and how its depth is stored. */
#pragma once

#include "base/notes.h"
#include "camera/calibration.h"
#include "image/image.h"
#include "pose/found_focal.h"

/* Command-line flags for individual parameters, which override any calibration. */
typedef struct {
    bool has_intrinsics, has_lens;
    double intrinsics[4]; /* fx, fy, cx, cy */
    double focal;         /* in pixels; 0 if not given */
    double field_of_view; /* an alternative to `focal`: radians across the width */
    Lens lens;
} CameraFlags;

static inline bool flags_give_focal(const CameraFlags *flags)
{
    return flags->has_intrinsics || flags->focal > 0 || flags->field_of_view > 0;
}

typedef struct {
    Calibration calibration; /* --camera, --color-camera, --extrinsics and --depth-encoding */
    CameraFlags depth, color;
    ClipPlanes planes;  /* the numbers of --depth-encoding */
    double depth_scale; /* 0 if not given */
    bool aligned;       /* the depth is in the colour camera's view */
    unsigned stated;    /* for notes_settle */
} CameraChoices;

typedef enum {
    COLOR_ABSENT,
    COLOR_REGISTERED, /* pixel for pixel with the depth */
    COLOR_SAME_VIEW,  /* the depth camera's view, at another size */
    COLOR_SECOND_CAMERA,
    COLOR_MISSING /* a second camera that sees nothing, so that every point is uncoloured */
} ColorSource;

typedef struct {
    const char *source;  /* borrowed: where the depth camera came from */
    Camera depth, color; /* sized as the images are */
    ColorSource color_source;
    const char *color_origin; /* static: names an assumed colour camera; else NULL */
    Transform color_from_depth;
    bool has_extrinsics; /* a file or an option states color_from_depth */
    DepthEncoding encoding;
    ClipPlanes planes;
    double far_value; /* what is stored for the far plane, if `planes` are stated */
    double depth_scale, depth_shift;
    bool lacks_focal;    /* nothing states it, so it is assumed or was found */
    bool camera_assumed; /* it is taken for a Kinect */
    bool scale_assumed;
    bool is_metres_by_ros; /* the floats' unit is ROS's convention, which some drivers break */
    double integer_scale;  /* for floats: 0, or the scale of the same camera's integers */
} RgbdCamera;

/*
 * Applies the defaults, then `found` (a recording's own), then `choices`. `color` may be NULL.
 * Fails also on a doubt that the choices do not settle.
 */
bool rgbd_camera_resolve(RgbdCamera *rgbd, const Calibration *found, const CameraChoices *choices,
                         FoundFocal focal, const Image *depth, const Image *color, Notes *notes,
                         Error *error);

/* True if a camera or an integer image's unit would have to be assumed. */
bool rgbd_camera_needs_defaults(const Calibration *found, const CameraChoices *choices);
/* Equal for calibrations and flags that resolve to the same cameras, however they were stated. */
uint64_t rgbd_camera_hash(const Calibration *found, const CameraChoices *choices, bool has_color);
