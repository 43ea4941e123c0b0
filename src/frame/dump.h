/* --dump-stages: saves the images of the staged pipeline as files. */
#pragma once

#include "base/temp_files.h"
#include "frame/device_frame.h"

/* The files that a frame's folder may get. The first is always written. */
typedef enum {
    STAGE_METRES,
    STAGE_DEPTH,
    STAGE_RAYS,
    STAGE_XYZW,
    STAGE_POINTS_8D,
    STAGE_GEOMETRY,
    STAGE_RGBA,
    STAGE_NORMALS,
    STAGE_COLOR,
    STAGE_FILE_COUNT
} StageFile;

extern const char *const stage_files[STAGE_FILE_COUNT];

/* For a staged frame whose queue has finished. It makes the folder if need be. */
bool dump_stages(const DeviceFrame *frame, const char *folder, TempFiles *temp_files, Error *error);
