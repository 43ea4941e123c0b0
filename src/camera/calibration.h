/* What a preset or a calibration file says. Any part may be unstated; a zeroed one says nothing. */
#pragma once

#include "base/memory.h"
#include "base/notes.h"
#include "base/transform.h"
#include "camera/camera.h"

enum { CAMERA_MODES_MAX = 24 };

typedef enum {
    ENCODING_UNSTATED,
    ENCODING_LINEAR,
    ENCODING_SUN,
    ENCODING_DISPARITY,
    ENCODING_NYU
} DepthEncoding;

/* One sensor, at each image size it was calibrated for. */
typedef struct {
    const char *source; /* borrowed: the preset's name or the file's path */
    Camera modes[CAMERA_MODES_MAX];
    int count;
    bool is_realsense;
} Sensor;

/* What stated a depth scale, which decides how far it is trusted. */
typedef enum {
    SCALE_OF_PRESET,
    SCALE_OF_FILE,  /* like a preset's, it is for integers */
    SCALE_OF_BOP,   /* it is for floats too */
    SCALE_OF_LAYOUT /* nothing did, but the folder looks like TUM's */
} ScaleOrigin;

typedef struct {
    Sensor depth, color;
    bool has_extrinsics;
    Transform depth_to_color;
    DepthEncoding encoding;
    double depth_scale; /* stored units a metre; 0 if unstated */
    ScaleOrigin scale_origin;
    double depth_shift; /* metres added to every reading */
    bool is_fisheye;    /* why it could not be loaded */
} Calibration;

typedef struct {
    const char *name, *description;
    Camera camera;
    double depth_scale;
    DepthEncoding encoding;
} Preset;

/* NULL past the last. The first is the default. */
const Preset *preset_at(size_t index);
const Preset *preset_named(const char *name);
Calibration preset_calibration(const Preset *preset);

/* Lets what `later` states replace what `calibration` does. */
void calibration_overlay(Calibration *calibration, const Calibration *later);
/* Fails unless the extrinsics read from `label` are a rotation and a translation. */
bool extrinsics_check(const Transform *depth_to_color, const char *label, Error *error);
