/* The contents of a preset or calibration file. Every part is optional; zero means unstated. */
#pragma once

#include "base/memory.h"
#include "base/notes.h"
#include "base/transform.h"
#include "camera/camera.h"
#include "image/encoding.h"

enum { CAMERA_MODES_MAX = 24, CAMERA_NAME_SIZE = 64 };

/* The remedy in messages about a file with several cameras. It takes a file and a camera name. */
#define CHOOSE_A_CAMERA                                                                            \
    "name the depth's as in --camera %s#%s, or, as rectified depth has none of the raw cameras, "  \
    "give --intrinsics FX,FY,CX,CY"

/* One sensor, at each image size it was calibrated for. */
typedef struct {
    const char *source; /* borrowed: the preset's name or the file's path */
    Camera modes[CAMERA_MODES_MAX];
    int count;
    bool is_realsense;
    int kinect_version; /* 1 or 2 for a Kinect's preset, else 0; version 1 scales to any size */
    /* Empty unless the modes are different cameras, among which the image or the user picks. */
    char names[CAMERA_MODES_MAX][CAMERA_NAME_SIZE];
} Sensor;

static inline bool sensor_has_alternatives(const Sensor *sensor)
{
    return sensor->count > 1 && *sensor->names[0];
}

/* ROS calibrates the whole sensor, and states crop and binning separately. 0 means none. */
typedef struct {
    int left, top, width, height;
    int binning_x, binning_y;
} Region;

/* Adds the modes that the region implies to a sensor that has just one. */
void sensor_apply_region(Sensor *sensor, const Region *region);

/* Where a depth scale came from, which decides when it applies. */
typedef enum {
    SCALE_FROM_PRESET,
    SCALE_FROM_FILE, /* applies to integer depth only, like a preset's */
    SCALE_FROM_BOP,  /* applies to float depth too */
    SCALE_FROM_ROS,  /* for integer depth, and floats are metres by the same convention */
    SCALE_ASSUMED    /* because the folder looks like TUM's, or two cameras like a RealSense's */
} ScaleOrigin;

typedef struct {
    Sensor depth, color;
    bool has_extrinsics;
    Transform color_from_depth;
    bool has_mount; /* RTAB-Map's local_transform: the camera's pose on the robot */
    Transform body_from_camera;
    DepthEncoding encoding;
    double depth_scale; /* stored units per metre; 0 if unstated */
    ScaleOrigin scale_origin;
    double depth_shift; /* metres added to every reading */
    bool states_views;  /* the source says whether images are aligned, so ignore their names */

    /* About the file: */
    bool is_picked;     /* FILE#NAME selected one of its cameras */
    bool is_doubtful;   /* it may be no camera at all, so use it only if the file's name says so */
    bool is_by_angle;   /* it states a field of view, and no focal length */
    bool is_fisheye;    /* loading failed because the lens is a fisheye */
    bool holds_none;    /* loading failed because no key names a camera parameter */
    bool spells_camera; /* some key names a camera parameter, even if loading failed */
} Calibration;

typedef struct {
    const char *name, *description;
    Camera camera;
    double depth_scale;
    DepthEncoding encoding;
} Preset;

/* A Kinect v1's focal length at 640x480 once registered to its colour, as OpenNI has it. */
#define KINECT_COLOR_FOCAL 525

#define KINECT2_NEEDS_CALIBRATION                                                                  \
    "a Kinect v2's colour lies about 40 pixels off by nominal numbers; give --camera the folder "  \
    "of its iai_kinect2 calibration, give --color-intrinsics and --extrinsics, or leave out the "  \
    "colour"

/* True for the sizes of a Kinect v2's colour, and of depth that is registered to it. */
bool kinect2_has_color_size(int width, int height);

/* NULL past the last. The first is the default. */
const Preset *preset_at(size_t index);
const Preset *preset_named(const char *name);
/* The sensor that an image's size identifies, or NULL. */
const Preset *preset_of_size(int width, int height);
Calibration preset_calibration(const Preset *preset);

/* Overwrites the parts of `calibration` that `later` states. */
void calibration_overlay(Calibration *calibration, const Calibration *later);
/* Fails unless the extrinsics read from `label` are a rotation and a translation. */
bool extrinsics_check(const Transform *color_from_depth, const char *label, Error *error);
