/* What a source says about one frame. Later steps need nothing else from the source. */
#pragma once

#include "camera/calibration.h"

/* An image before it is decoded. It is absent if it has no name. */
typedef struct {
    const char *name; /* in messages, JSON and lists; the depth image's names the frame */
    const char *path; /* of the file that holds it, which no output may replace */
    /* Replaces `bytes` with the image at `location`. It runs on many threads at once. */
    bool (*read)(const void *location, Bytes *bytes, Error *error);
    const void *location; /* whatever `read` needs to find it */
} EncodedImage;

/* Where a frame's cameras are stated. frame_calibration reads it. */
typedef struct {
    const Calibration *shared;   /* by the whole recording; it may state nothing */
    const Calibration *fallback; /* NULL, or what to use if `shared` does not fit the images */
    const char *file;            /* NULL, or a calibration file for this frame alone */
    const char *stated_in;       /* NULL, or the file that gave this frame the three values below */
    Camera depth;
    double depth_scale;
    ScaleOrigin scale_origin;
} FrameCamera;

/* It borrows all that it points to from the source. */
typedef struct {
    EncodedImage depth, color, mask;
    FrameCamera camera;
    Transform pose;          /* from camera to world; the identity if no poses are in use */
    const char *pose_source; /* NULL, or what messages call the poses in use */
    bool lacks_pose;         /* poses are in use, and this frame has none */
    double label;            /* its time or number, if the choices want labels */
    const char *problem;     /* NULL, or why the frame cannot be converted */

    const char *output, *dump_folder; /* each may be NULL; run/output_names.c fills them in */
    bool is_output_listed;            /* a list named this output */

    /* For source/ alone: */
    size_t position;           /* among the depth images, unpaired ones included */
    size_t position_with_gaps; /* the same, if frames that have lost their depth image count too */
} FrameInfo;

/* An image that is a whole file, or standard input for "-". NULL gives an absent image. */
EncodedImage image_in_file(const char *path);

/* It may read a file, and may run on many threads at once. */
bool frame_calibration(const FrameCamera *camera, Calibration *calibration, Notes *notes,
                       Error *error);
