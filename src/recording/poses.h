/* Finds a recording's poses and gives each frame its own. */
#pragma once

#include "recording/recording.h"
#include "recording/trajectory.h"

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
    Trajectory trajectory;
    bool labels_are_whole; /* so they can be frame numbers */
    bool by_position;
} Poses;

/* Call poses_free whatever the result. */
bool poses_open(Poses *poses, const PoseChoices *choices, Recording *recording, Notes *notes,
                Error *error);
/* True if the poses are bare lines, so that matching them takes all the frames' names. */
bool poses_need_every_frame(const Poses *poses);
/* Decides how the frames that the recording now holds find their poses. */
bool poses_fit(Poses *poses, const Recording *recording, Notes *notes, Error *error);
/* Sets frame->pose, from camera to world, or frame->lacks_pose. */
bool poses_assign(const Poses *poses, Frame *frame, Error *error);
void poses_free(Poses *poses);
