/* Which files of a folder hold a camera. Content tells that; a name only ranks them. */
#pragma once

#include "base/notes.h"
#include "camera/calibration.h"
#include "match/entries.h"

/* For the depth camera or the whole rig, for colour, and between them. */
enum { FOR_DEPTH, FOR_COLOR, FOR_EXTRINSICS, PURPOSES };

/* Each path may be NULL, and lies in the pool. */
typedef struct {
    const char *path;
    bool is_named;            /* its name has a word such as "camera" or "intrinsics" */
    uint64_t hash;            /* of what it holds */
    const char *conflicting;  /* a file that holds something else, and ranks as high */
    const char *lower_ranked; /* one that ranks lower */
} CameraFile;

typedef struct {
    CameraFile found[PURPOSES];
    const char *lens_or_scale_file; /* a file whose name speaks of a lens or a depth scale alone */
    /* The likeliest file that looks as if it held a camera, but cannot be read. */
    const char *unread, *other_unread;
    bool unread_is_named;
    int unread_purpose;
    Error cause;
} CameraFiles;

/* With `first_is_enough` it stops at one camera. A folder that cannot be listed holds none. */
bool camera_files_find(CameraFiles *files, const char *folder, bool first_is_enough,
                       StringPool *pool, Error *error);
/* What a CameraFile's hash is for a file that holds this. */
uint64_t camera_files_hash(const Calibration *calibration);
/* The file of the depth camera, else that of the colour camera, else NULL. */
const CameraFile *camera_files_best(const CameraFiles *files);
/* True if it warned. The folder above may hold anything, so there a name must say camera too. */
bool camera_files_warn_of_unread(const CameraFiles *files, bool is_above, Notes *notes);
