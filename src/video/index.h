/* The frames of a video in the order of display, as ffmpeg lists them without decoding any. */
#pragma once

#include "video/ffmpeg.h"

#include <stdint.h>

enum { VIDEO_FRAMES_MAX = 1000000 };

typedef struct {
    int64_t time; /* in ticks */
    bool is_key;
    bool is_damaged;
    bool is_expected, needs_one_thread; /* video.c sets these, the second on key frames */
} VideoFrame;

/* Empty when zeroed. It owns its frames. */
typedef struct {
    VideoFrame *frames;
    size_t count;
    size_t hidden; /* how many of the first frames players skip, as an edit list tells them to */
    int width, height;
    double tick;      /* in seconds */
    double period;    /* the median step between frames, in ticks */
    bool lacks_times; /* as in an AVI with B-frames; its frames are then counted from the start */
    uint32_t checksum;
    FfmpegOutcome listing; /* if the file is damaged, the frames end where the damage starts */
} VideoIndex;

/* Call video_index_free whatever the result. */
bool video_index_read(VideoIndex *index, const char *path, Error *error);
void video_index_free(VideoIndex *index);
