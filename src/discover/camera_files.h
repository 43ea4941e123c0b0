/* Finds the files in a folder that hold a camera. Their contents decide; names only rank them. */
#pragma once

#include "base/notes.h"
#include "camera/calibration.h"
#include "match/entries.h"

/* What a file calibrates: the depth camera (or both cameras), colour, or depth to colour. */
enum { FOR_DEPTH, FOR_COLOR, FOR_EXTRINSICS, PURPOSES };

/* The best file for one purpose. Each path may be NULL, and is owned by the caller's pool. */
typedef struct {
    const char *path;
    bool is_named;            /* its name has a word such as "camera" or "intrinsics" */
    bool is_by_angle;         /* it states a field of view, and no focal length */
    bool is_pose_table;       /* it states a camera beside each pose */
    uint64_t hash;            /* of its calibration; for extrinsics, of its name */
    const char *conflicting;  /* a file of equal rank with a different hash */
    const char *lower_ranked; /* a file of lower rank with a different hash */
} CameraFile;

typedef struct {
    CameraFile found[PURPOSES];
    CameraFile last_resort; /* a camera beside poses, or a field of view in an unnamed file */
    /* Files that hold no camera, but do state a distortion, or a unit other than millimetres. */
    const char *lens_file, *scale_file;
    double depth_scale; /* 0, or the first unit that any file states beyond doubt */
    /* The likeliest file that is plainly meant as a calibration but fails to load, and a second. */
    const char *unreadable, *other_unreadable;
    bool unreadable_is_named;
    bool has_broken_camera; /* an unreadable, named file has camera keys or is a dangling link */
    int unreadable_purpose;
    Error cause; /* why `unreadable` failed to load */
} CameraFiles;

/* Which files are opened, by their names. Each rule is stricter than the one before. */
typedef enum {
    NAMES_OF_NO_OTHER_DEVICE, /* all but those such as webcam.yaml */
    NAMES_OF_ANY_CAMERA,      /* the name must suggest a calibration or a depth camera */
    NAMES_OF_DEPTH_CAMERA     /* it must name a depth camera, or say nothing but "calibration" */
} NameRule;

/* `overview` is the folder's, or NULL to read it. An unreadable folder counts as empty. */
bool camera_files_find(CameraFiles *files, const char *folder, const Entries *overview,
                       NameRule rule, StringPool *pool, Error *error);
/* The CameraFile.hash that a file with this calibration would get. */
uint64_t camera_files_hash(const Calibration *calibration);
/* The file of the depth camera, else that of the colour camera, else NULL. */
const CameraFile *camera_files_best(const CameraFiles *files);
