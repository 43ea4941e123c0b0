/* Finds a recording's poses and gives each frame its own. */
#pragma once

#include "pose/trajectory.h"
#include "source/recording.h"

typedef enum { DIRECTION_UNSTATED, DIRECTION_TO_WORLD, DIRECTION_TO_CAMERA } PoseDirection;

typedef struct {
    const char *path; /* a file or a folder; NULL: the recording's own */
    PoseDirection direction;
    bool opengl_axes;
} PoseChoices;

/* Empty when zeroed. It borrows strings from the recording. */
typedef struct {
    PoseChoices choices;
    const char *source;
    Entries files; /* a file a frame; if there are none, the trajectory serves */
    Series names;  /* of those files */
    Trajectory trajectory;
} Poses;

/* Call poses_free whatever the result. */
bool poses_open(Poses *poses, const PoseChoices *choices, Recording *recording, Notes *notes,
                Error *error);
/* True if the poses are bare lines, so that matching them takes all the frames' names. */
bool poses_need_every_frame(const Poses *poses);
/* Gives the frames that the recording now holds their poses, or their files with one. */
bool poses_join(Poses *poses, Recording *recording, double max_time_diff, Notes *notes,
                Error *error);
/* Completes frame->pose, from camera to world, unless frame->lacks_pose. */
bool poses_assign(const Poses *poses, FrameInfo *frame, Error *error);
void poses_free(Poses *poses);
