/* What the name of an image stream says: a ROS topic's, or a Matroska track's. */
#pragma once

#include "container/container.h"

typedef enum { NAMED_NOTHING, NAMED_DEPTH, NAMED_COLOR, NAMED_OTHER } NamedRole;

typedef struct {
    ShortText base;   /* the name without its transport, such as /compressed */
    ShortText device; /* the words that tell one camera from another */
    NamedRole role;   /* the last word that names one decides: /depth_camera/ir is infrared */
    bool is_rectified;
    bool is_aligned; /* to the other camera: aligned_depth_to_color, rgb_to_depth */
} Topic;

Topic topic_parse(const char *name);
