/* The files that --dump-stages may write into a frame's folder. The first is always written. */
#pragma once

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
