/*
 * A video whose frames many threads ask for, nearly in order. ffmpeg decodes it in a process of its
 * own and names each frame by its time, so a frame that it drops or repeats cannot shift the rest.
 */
#pragma once

#include <pthread.h>

#include "image/image.h"
#include "video/index.h"

/* Frames that are decoded before their threads ask. One that does not fit is decoded again. */
enum { VIDEO_EARLY_MAX = 8 };

/* It must not move while open. It borrows the path, and owns all else. */
typedef struct Video {
    const char *path;
    VideoIndex index;

    pthread_mutex_t lock; /* for the index's marks and all that follows */
    pthread_cond_t changed;
    struct VideoRequest *requests;
    bool is_busy; /* a thread has released the lock while it reads from ffmpeg */
    struct EarlyFrame {
        size_t number;
        bool is_ready;
        Bytes pixels;
    } early[VIDEO_EARLY_MAX];
    size_t early_count; /* how many have been kept so far; the oldest is replaced */

    Ffmpeg ffmpeg;
    int width, height;   /* of the frames that it writes */
    size_t next;         /* the frame that it writes next */
    bool has_sought;     /* it started after the first frame, and has yet to give one */
    bool has_one_thread; /* for decoding */
    size_t lead;         /* by how many frames seeks aim early, since one has landed late */
    FfmpegOutcome failure;
} Video;

/* Call video_close whatever the result. */
bool video_open(Video *video, const char *path, Error *error);
/* Says that the frame will be asked for, so that it is kept if a later one is asked for first. */
void video_expect(Video *video, size_t number);
/*
 * Fills an image of RGB bytes that is allocated already. If that is smaller than the video, each of
 * its pixels is the one at its centre.
 */
bool video_read(Video *video, size_t number, Image *image, Error *error);
/* Ends ffmpeg and frees the early frames, unless a thread is reading. The video stays usable. */
void video_rest(Video *video);
void video_close(Video *video);
