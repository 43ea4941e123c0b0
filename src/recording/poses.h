/* Finds a recording's poses and gives each frame its own. */
#pragma once

#include "pose/trajectory.h"
#include "recording/partners.h"

typedef enum { DIRECTION_UNSTATED, DIRECTION_TO_WORLD, DIRECTION_TO_CAMERA } PoseDirection;

typedef struct {
    const char *path;     /* a file or a folder; NULL: the recording's own */
    const char *tf_frame; /* the world's frame in ROS's tf; NULL: the root */
    PoseDirection direction;
    PoseAxes axes;
    bool has_mount; /* by --mount, or by the calibration of --camera */
    Mount mount;
    const char *camera_name; /* NULL, or the name of this camera among several */
    bool shares_world;       /* with those others, so its calibration may hold its pose */
    bool only_looks;         /* only their `source` is wanted, and there need be none */
    bool are_optional;       /* if none are found, the frames stay in their camera's axes */
    bool spares_lone_frame;  /* a run of one frame needs no pose */
    /* The options state the camera, or its focal length, so no file's can be in conflict. */
    bool camera_given, focal_given;
} PoseChoices;

/* How poses are to be read, once they have been checked against the depth. */
typedef struct {
    PoseConvention convention;
    double depth_scale;   /* 0, or the one at which the frames agree with the poses */
    bool is_contradicted; /* however they are read, so tracking must not rely on them */
} PoseRuling;

/* Empty when zeroed. It borrows strings from the recording. */
typedef struct {
    PoseChoices choices;
    const char *source; /* what messages call the poses; NULL if none are in use */
    Partners partners;  /* one file per frame; if there are none, `trajectory` is used */
    Trajectory trajectory;
    const PoseCamera **cameras; /* by position, if the trajectory states them; it owns the array */
    const char *world;          /* NULL, or the name of tf's frame that they lead to */
    WorldUp world_up;
    bool is_from_phone; /* an app took them from the phone's own tracking, which is rough */
    bool is_fixed;      /* one pose holds for all frames */

    PoseConvention convention; /* `trajectory` has been read by it */
    unsigned unstated;         /* its parts that neither the options nor the file state */
    PoseDoubt doubt;
    double depth_scale;   /* as in a PoseRuling */
    bool is_contradicted; /* likewise */
    Transform first; /* the first pose that is finite, as it is stored; zeros if there is none */
} Poses;

/*
 * Looks for a recording's own poses, and sets poses->source if there are any. It then fills in
 * `partners` or `trajectory`, or else gives every frame its stored pose or `lacks_pose` itself.
 */
typedef bool PoseFinder(Poses *poses, Recording *recording, Notes *notes, Error *error);
PoseFinder poses_find_in_folders;
/* For a finder that has loaded `trajectory`, with at least one pose. */
bool poses_use_trajectory(Poses *poses, Recording *recording, Error *error);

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
/* Reads the poses by the ruling from now on. If it returns true, call poses_match again. */
bool poses_obey(Poses *poses, PoseRuling ruling);
/*
 * Reads the frame's pose file, if any, and applies the convention and the mount. If the trajectory
 * states a camera, the frame gets that too.
 */
bool poses_complete(const Poses *poses, FrameInfo *frame, Error *error);
void poses_free(Poses *poses);
