/* The ROS 1 and ROS 2 messages that matter here. Views point into the message. */
#pragma once

#include "container/container.h"

/* Finds or adds a topic's stream. `coding` is "ros1", "cdr", or one that is not read. */
Stream *ros_add_stream(Container *container, const char *topic, const char *type,
                       const char *coding, Error *error);

/* A cursor on the message's first field. After each function below, check its `has_failed`. */
Cursor ros_start(const Stream *stream, ByteView message);

typedef struct {
    int64_t stamp;
    ByteView frame_id; /* without a leading slash */
} RosHeader;

/* Images and CameraInfo start with one. */
RosHeader ros_header(const Stream *stream, Cursor *cursor);
ByteView ros_string(Cursor *cursor);

typedef struct {
    int width, height;
    ShortText model;
    size_t term_count;
    double terms[14], k[9], p[12];
    Region region;
} RosCameraInfo;

/* What follows the header. */
RosCameraInfo ros_camera_info(Cursor *cursor);

/* A translation and a rotation. Its label is not set. */
Pose ros_transform(Cursor *cursor);
/* A frame's name without its leading slash. */
ByteView ros_frame_id(Cursor *cursor);

/* True for a topic in a recording that RealSense's SDK made, which has rules of its own. */
bool ros_is_realsense_topic(const char *topic);
