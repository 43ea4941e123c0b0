/* The frames of a folder or a list, and what their own files say about them. */
#pragma once

#include "base/notes.h"
#include "base/path.h"
#include "camera/calibration.h"
#include "recording/entries.h"

/* Its strings lie in the recording's pool. */
typedef struct {
    Entry depth;
    size_t position; /* among the depth images, unpaired ones included */
    /* Each of these may be NULL. */
    const char *color, *mask, *output;
    const char *camera_file; /* a calibration of this frame alone */
    const char *problem;     /* why it cannot be converted */
    struct {
        const char *source; /* NULL unless the recording gives each frame a camera */
        double fx, fy, cx, cy, depth_scale;
    } camera;
    bool names_output; /* its line in a list does */
    bool lacks_pose;   /* poses are in use, and this frame has none */
    Transform pose;
} Frame;

enum { PLACES_MAX = 6 };

/* A folder that may hold the recording's calibration and poses. */
typedef struct {
    const char *path;
    Entries entries;
} Place;

/* Empty when zeroed. */
typedef struct {
    StringPool strings;
    Frame *frames;
    size_t count, depth_count;
    Place places[PLACES_MAX]; /* the outermost first */
    int place_count;
    const char *layout; /* in words */
    Calibration calibration;
} Recording;

/* A frame of this depth image, with no colour yet. NULL on failure. */
Frame *recording_add(Recording *recording, const Entry *depth, size_t position, Error *error);
void recording_free(Recording *recording);

/* What the recording says about one frame's cameras. */
bool frame_calibration(const Frame *frame, const Calibration *shared, Calibration *calibration,
                       Error *error);
