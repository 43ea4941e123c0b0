/* The frames that a kind of source has found, and what its files say about all of them. */
#pragma once

#include "base/path.h"
#include "match/series.h"
#include "recording/captures.h"
#include "recording/videos.h"
#include "text/document.h"

/* Bounds the descent through folders that hold nothing but another folder. */
enum { SEARCH_FOLDERS_MAX = 6 };

/* A folder that may hold the recording's calibration and poses. */
typedef struct {
    const char *path;
    Entries entries;
} SearchFolder;

/* How a folder's depth images were found. */
typedef enum {
    DEPTH_AS_STATED, /* by a list, an app or a subfolder's usual name */
    DEPTH_AMONG_FILES,
    DEPTH_BY_GUESS, /* among the subfolders, by their images */
    DEPTH_NOWHERE
} DepthPlace;

/* Empty when zeroed. It owns its frames and their strings, and must not move once it has any. */
typedef struct {
    StringPool strings;
    FrameInfo *frames;
    size_t count;
    size_t count_with_gaps; /* as for FrameInfo's position_with_gaps */
    Entries depths;         /* the depth images' names and times, by position */
    Series names;           /* of those, once recording_read_names is called */
    Entries side_files;     /* other files that were read, which no output may replace */
    Captures captures;      /* the containers that its images lie in, if any */
    Videos videos;

    SearchFolder folders[SEARCH_FOLDERS_MAX]; /* the outermost first */
    int folder_count;
    const struct App *app; /* NULL, or the program that wrote `app_folder`, which is one of them */
    const SearchFolder *app_folder;
    Node document;           /* the app's description of all frames, if it has one */
    json_t *document_index;  /* NULL, or the app's own lookup table for the document */
    bool color_is_optional;  /* it is no error if no colour image pairs with any depth */
    const char *camera_name; /* NULL, or its own among the cameras that share its folder */
    bool is_excerpt;         /* it holds just one of its folder's frames; see discover/homes.h */
    DepthPlace depth_place;
    const char *layout; /* in words, for a message */
    const char *cut;    /* NULL, or a message that its file ends before the last frame asked for */
    Calibration calibration;
    Calibration layout_calibration; /* what the layout alone implies, such as TUM's preset */

    bool has_more; /* the kind's read_frame has more to read */
    bool may_wait; /* and may have to wait for it, so frames are converted as they come */
    void *reader;  /* the kind's own state, from malloc; source_close frees it */
} Recording;

#define FOR_EACH_FRAME(frame, recording)                                                           \
    for (FrameInfo *frame /* NOLINT: a declaration */ = (recording)->frames;                       \
         (frame) && (frame) < (recording)->frames + (recording)->count; (frame)++)

/* Adds the frame of the depth image at `position`, with no colour yet. NULL on failure. */
FrameInfo *recording_add_at(Recording *recording, size_t position, Error *error);
/* The same, for a depth image that is not among `depths` yet. */
FrameInfo *recording_add(Recording *recording, const Entry *depth, Error *error);
/* The same, for two files. It copies the paths. `color` may be NULL. */
FrameInfo *recording_add_files(Recording *recording, const char *depth, const char *color,
                               Error *error);
/* Fills in `names`, unless they are up to date. */
bool recording_read_names(Recording *recording, Error *error);
/*
 * The labels under which the frames' poses are saved: their times, or else their numbers. NULL if
 * neither tells all frames apart; their positions then serve. The names must have been read.
 */
const Column *recording_pose_labels(const Recording *recording);
/* As image_in_file, with a copy of the path that lasts as long as the recording. */
bool recording_keep_image(Recording *recording, const char *path, EncodedImage *image,
                          Error *error);
/* Fails if a path that one of the recording's files names leads out of `folder`. */
bool recording_check_path(const char *folder, const char *path, const char *named_in,
                          unsigned stated, Error *error);
/* A frame's number, by its name; -1 if it has none. The names must have been read. */
double recording_number_of(const Recording *recording, const FrameInfo *frame);
/* Adds a file, or a folder of them, to `side_files`. Returns a path that lasts; NULL on failure. */
const char *recording_note_file(Recording *recording, const char *folder, const char *name,
                                Error *error);
/* Makes an ERROR_INPUT the frame's `problem`, so that others go on. False for other errors. */
bool recording_fail_frame(Recording *recording, FrameInfo *frame, Error *error);
/* NULL, or a message about lost data that no frame's own error reports. */
const char *recording_damage(const Recording *recording);
void recording_free(Recording *recording);
