/*
 * The videos that a recording's colour lies in. A frame of one is called FILE#NUMBER, as in
 * rgb.mp4#000012, and that name serves wherever a colour file's would.
 */
#pragma once

#include "recording/frame_info.h"
#include "video/video.h"

typedef struct OpenVideo {
    struct OpenVideo *next;
    Video video;
    uint64_t version; /* of its file when it was opened */
    bool is_usable;
    Error error; /* if it is not, as a list may name it on every line */
    char path[];
} OpenVideo;

/* Empty when zeroed. It owns the list, whose newest item comes first. Items never move. */
typedef struct {
    OpenVideo *newest;
    Video *recent[2]; /* the videos of the latest frames, the newer first; all others rest */
} Videos;

/* Finds the video among those that are open, or opens it. NULL on failure. */
Video *videos_open(Videos *videos, const char *path, Error *error);
void videos_free(Videos *videos);

/* `name` is borrowed. Such an image has no `decode`: frame/video_color.h reads it. */
EncodedImage image_in_video(Video *video, size_t number, const char *name);
/* Points an image that is called FILE#NUMBER at that frame. It leaves any other alone. */
bool videos_resolve(Videos *videos, EncodedImage *image, Error *error);
/* Call it for each frame's colour, in the order in which the frames are handed out. */
void videos_expect(Videos *videos, const EncodedImage *image);
