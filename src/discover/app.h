/* The interface of each reader in apps/, and their shared helpers. The table is in apps.c. */
#pragma once

#include "base/path.h"
#include "discover/gather.h"

/* A chosen limit for a file about all frames: over an hour of them at 30 a second. */
#define APP_FILE_SIZE_MAX (32 * MEBIBYTE)
/* So many frames' files are tried, so that a broken first one does not hide the app. */
enum { APP_FILES_TRIED = 3 };

typedef struct App {
    const char *name;
    /* True if the app wrote the folder. The caller owns any `document` that it loads to tell. */
    bool (*recognises)(const SearchFolder *folder, Node *document);
    /* May be NULL, or add none: the rules for ordinary folders then find the frames. */
    bool (*add_frames)(Gathering *gathering, Notes *notes, Error *error);
    /* May be NULL. Sets the calibration or each frame's camera, or else clears `*is_found`. */
    bool (*read_cameras)(Recording *recording, bool *is_found, Notes *notes, Error *error);
    PoseFinder *find_poses; /* NULL: as in an ordinary folder */
    /* May be NULL. Gives the frames the masks that the app's files name. */
    bool (*find_masks)(Recording *recording, const SourceChoices *choices, Notes *notes,
                       Error *error);
    /* May be NULL. Where the confidence map of the depth image with this name would lie. */
    bool (*name_confidence)(const Recording *recording, const char *depth, Path *path,
                            Error *error);
    bool color_is_optional;    /* as in Recording */
    bool numbers_video_frames; /* depth image N goes with frame N of its colour video */
    const char *if_no_depth;   /* NULL, or the way out if the folder has no depth images */
} App;

/* As document_load, but Python's Infinity and NaN, which JSON lacks, are read as {}. */
bool app_load_document(const Entry *file, Node *root, Error *error);
/* A `name_confidence` for maps in confidence/ that are named as the depth images are. */
bool app_name_confidence_in_folder(const Recording *recording, const char *depth, Path *path,
                                   Error *error);
/* For `recognises`. Its value is NULL unless the file is a document that has the key. */
Node app_load_if_has(const Entry *file, const char *key);

bool app_read_size(Node width, Node height, Camera *camera, Error *error);
/* Fails unless the camera is in pixels. `stated_in` must last as long as the recording. */
bool app_set_camera(FrameInfo *frame, const Camera *camera, const char *stated_in, Error *error);

/* A PoseFinder calls this before it sets poses in OpenGL's axes, as ARKit and NeRF programs use. */
void app_use_opengl_poses(Poses *poses, Recording *recording, const char *source, WorldUp up,
                          Notes *notes);
/* Fails unless the pose, which `label` states, is rigid. */
bool app_set_pose(FrameInfo *frame, const Transform *pose, const char *label, Error *error);
/* The same, from a 4x4 matrix by rows. */
bool app_set_pose_matrix(FrameInfo *frame, const double matrix[16], const char *label,
                         Error *error);

/* `root` is the frame's own document, whose label lasts as long as the recording. */
typedef bool FrameFileReader(FrameInfo *frame, Node root, void *context, Error *error);
/*
 * Reads the .json file that `folder` has for each frame. A bad one fails its frame alone, and so
 * does a missing one if `are_needed`.
 */
bool app_read_frame_files(Recording *recording, const char *folder, bool are_needed,
                          FrameFileReader *read, void *context, Error *error);
