/* Whether a name such as "w2c" or "color_to_depth" says that a transform must be inverted. */
#pragma once

#include <stdbool.h>

/* What a file of transforms is read for. */
typedef enum {
    USE_POSES,     /* world_from_camera, unless --pose-direction says otherwise */
    USE_TRANSFORM, /* the same, but no option states its direction */
    USE_EXTRINSICS /* color_from_depth */
} PoseUse;

typedef enum {
    SENSE_UNSTATED,
    SENSE_FORWARD, /* as the use wants it */
    SENSE_INVERSE,
    SENSE_DOUBTFUL /* people use the name for either direction */
} Sense;

/* Of a key, a title or a file's name. */
Sense sense_of_name(const char *name, PoseUse use);
/* Of a transform that takes points from one named coordinate frame to another. */
Sense sense_of_frames(const char *from, const char *to, PoseUse use);
/* True for a name that ROS gives to a camera's frame with x forward, such as camera_link. */
bool frame_name_is_of_body(const char *name);
