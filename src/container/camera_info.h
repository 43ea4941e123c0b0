/* The camera of an image stream, from the CameraInfo beside it, as REP 104 defines it. */
#pragma once

#include "container/stamps.h"

/* It borrows from the container. */
typedef struct {
    const Stream *infos; /* NULL if the file states no camera for these images */
    const char *label;   /* what messages call that camera */
    bool is_rectified;
    bool is_optional; /* the user gave this camera, so the file's may be unusable */
} CameraStream;

/* `images` has been probed. */
bool camera_stream_find(CameraStream *camera, const Stream *images, bool is_optional, Notes *notes,
                        Error *error);
/*
 * The camera at that moment, with no modes if it is uncalibrated. `baseline` gets how far a stereo
 * pair's second camera stands to the right of its frame. It runs on many threads at once.
 */
bool camera_stream_read(const CameraStream *camera, Moment moment, Sensor *sensor, double *baseline,
                        Error *error);
