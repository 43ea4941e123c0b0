/* Finds a recording's poses and gives each frame its own. */
#pragma once

#include "pose/trajectory.h"
#include "recording/partners.h"

typedef enum { DIRECTION_UNSTATED, DIRECTION_TO_WORLD, DIRECTION_TO_CAMERA } PoseDirection;
typedef enum { POSE_AXES_UNSTATED, POSE_AXES_CAMERA, POSE_AXES_OPENGL } PoseAxes;

typedef struct {
    const char *path;     /* a file or a folder; NULL: the recording's own */
    const char *tf_frame; /* the world's frame in ROS's tf; NULL: the root */
    PoseDirection direction;
    PoseAxes axes;
    bool only_looks;        /* only their `source` is wanted, and there need be none */
    bool are_optional;      /* if none are found, the frames stay in their camera's axes */
    bool spares_lone_frame; /* a run of one frame needs no pose */
    /* The options state the camera, or its focal length, so no file's can be in conflict. */
    bool camera_given, focal_given;
} PoseChoices;

/* Empty when zeroed. It borrows strings from the recording. */
typedef struct {
    PoseChoices choices;
    const char *source; /* what messages call the poses; NULL if none are in use */
    Partners partners;  /* one file per frame; if there are none, `trajectory` is used */
    Trajectory trajectory;
    const PoseCamera **cameras; /* by position, if the trajectory states them; it owns the array */
    WorldUp world_up;
} Poses;

/*
 * Looks for a recording's own poses, and sets poses->source if there are any. It then fills in
 * `partners` or `trajectory`, or else sets `pose` or `lacks_pose` on every frame itself.
 */
typedef bool PoseFinder(Poses *poses, Recording *recording, Notes *notes, Error *error);
PoseFinder poses_find_in_folders;

/*
 * Reads the poses that the choices name, or else calls `find`, which may be NULL. If there are
 * none, `source` stays NULL. Call poses_free whatever the result.
 */
bool poses_open(Poses *poses, const PoseChoices *choices, PoseFinder *find, Recording *recording,
                Notes *notes, Error *error);
/* True if poses are numbered only by position, so all frames must be known before matching. */
bool poses_need_every_frame(const Poses *poses);
/* Finds the pose or the pose file of each frame that the recording holds so far. */
bool poses_match(Poses *poses, Recording *recording, double max_time_diff, Notes *notes,
                 Error *error);
/*
 * Reads the frame's pose file, if any, and converts the axes. The pose is world from camera. If the
 * trajectory states a camera, the frame gets that too.
 */
bool poses_complete(const Poses *poses, FrameInfo *frame, Error *error);
void poses_free(Poses *poses);
