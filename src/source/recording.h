/* The frames of a folder or a list, and what their own files say about them. */
#pragma once

#include "base/notes.h"
#include "base/path.h"
#include "camera/calibration.h"
#include "match/series.h"

/* Its strings lie in the recording's pool. */
typedef struct {
    Entry depth;
    size_t position;           /* among the depth images, unpaired ones included */
    size_t position_with_gaps; /* the same, counting too the frames of which only colour is left */
    /* Each of these may be NULL. */
    const char *color, *mask, *output, *dump_folder;
    const char *pose_file;   /* a matrix of this frame alone */
    const char *camera_file; /* a calibration of this frame alone */
    const char *problem;     /* why it cannot be converted */
    struct {
        const char *source; /* NULL unless the recording gives each frame a camera */
        double fx, fy, cx, cy, depth_scale;
    } camera;
    bool names_output; /* its line in a list does */
    bool lacks_pose;   /* poses are in use, and this frame has none */
    Transform pose;
} FrameInfo;

enum { SEARCH_FOLDERS_MAX = 6 };

/* A folder that may hold the recording's calibration and poses. */
typedef struct {
    const char *path;
    Entries entries;
} SearchFolder;

/* Empty when zeroed. */
typedef struct {
    StringPool strings;
    FrameInfo *frames;
    size_t count, count_with_gaps;
    Entries depths;                           /* by position */
    Series names;                             /* of those, once recording_read_names is called */
    SearchFolder folders[SEARCH_FOLDERS_MAX]; /* the outermost first */
    int folder_count;
    const char *layout; /* in words */
    Calibration calibration;
    Calibration layout_calibration;  /* what the layout alone implies */
    bool calibration_may_be_foreign; /* neither its name nor its place ties it to these frames */
    Entries side_files;              /* the lists and calibration files that were read */
} Recording;

/* Adds the frame of the depth image at `position`, with no colour yet. NULL on failure. */
FrameInfo *recording_add_at(Recording *recording, size_t position, Error *error);
/* The same, for a further depth image. */
FrameInfo *recording_add(Recording *recording, const Entry *depth, Error *error);
/* Looks at the depth images' names, unless that has been done since the last was added. */
bool recording_read_names(Recording *recording, Error *error);
/* Sets one path of each FrameInfo, the one at offset `field`, to its partner among `files`, or
 * NULL. */
bool recording_join(Recording *recording, const Series *files, const char *source,
                    double max_time_diff, size_t field, Notes *notes, Error *error);
/* Notes a file, or a folder of them, as read. Returns a path that lasts, or NULL on failure. */
const char *recording_note_file(Recording *recording, const char *folder, const char *name,
                                Error *error);
void recording_free(Recording *recording);

/* What the recording says about one frame's cameras. */
bool frame_calibration(const FrameInfo *frame, const Calibration *shared, Calibration *calibration,
                       Notes *notes, Error *error);
