/*
 * Of the threads that wait, the one with the earliest frame reads from ffmpeg. It goes on from
 * where ffmpeg is, or starts it again at the key frame before its own if that lies behind or far
 * ahead. ffmpeg stops at the first error, so the frames from there to the next key frame fail.
 * It then also drops the good frames that its other threads hold, so one thread tries again first.
 */
#include "video/video.h"

#include <stdlib.h>
#include <string.h>

#include "image/decoders.h"
#include "text/words.h"

/* Starting ffmpeg again takes about as long as decoding this many pixels. */
#define PIXELS_PER_START 50e6

typedef struct VideoRequest {
    struct VideoRequest *next;
    size_t number;
} Request;

bool video_open(Video *video, const char *path, Error *error)
{
    *video = (Video){.path = path,
                     .failure.complaint = "a run of zeros",
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    return video_index_read(&video->index, path, error);
}

void video_expect(Video *video, size_t number)
{
    pthread_mutex_lock(&video->lock);
    video->index.frames[number].is_expected = true;
    pthread_mutex_unlock(&video->lock);
}

static size_t key_before(const VideoIndex *index, size_t number)
{
    while (number > 0 && !index->frames[number].is_key)
        number--;
    return number;
}

static size_t key_after(const VideoIndex *index, size_t number)
{
    do
        number++;
    while (number < index->count && !index->frames[number].is_key);
    return number;
}

static bool start_at(Video *video, size_t key, const Image *image, Error *error)
{
    const VideoIndex *index = &video->index;
    /* Demuxers seek a little early or late, so aim at the middle of the key frame's group. */
    size_t aim = key_before(index, key - MIN(key, video->lead));
    const VideoFrame *middle = &index->frames[(aim + key_after(index, aim)) / 2];
    char seconds[64], filters[256];
    snprintf(seconds, sizeof seconds, "%.6f", ((double)middle->time + 0.25) * index->tick);
    /* Each frame's time goes to the side pipe. Even times then stop ffmpeg repeating frames. */
    snprintf(filters, sizeof filters,
             "metadata=add:key=k:value=1,metadata=print:direct=1:file=pipe\\\\:3,settb=1,setpts=N,"
             "scale=%d:%d%s",
             image->width, image->height,
             image->width < index->width ? ":flags=neighbor+full_chroma_int+accurate_rnd" : "");
    video->has_one_thread = index->frames[key].needs_one_thread;
    // clang-format off
    /* For the first frame, the list ends before the options that seek. */
    const char *input[] = {"-xerror", "-err_detect", "explode", "-noautorotate", "-reinit_filter", "0",
                           "-threads", video->has_one_thread ? "1" : "0",
                           aim ? "-noaccurate_seek" : NULL, "-seek_timestamp", "1", "-ss", seconds, NULL};
    const char *output[] = {"-filter_threads", "1", "-vf", filters, "-r", "1", "-pix_fmt", "rgb24",
                            "-threads", "1", "-f", "rawvideo", NULL};
    // clang-format on
    ffmpeg_end(&video->ffmpeg);
    video->width = image->width;
    video->height = image->height;
    video->next = key;
    video->has_sought = aim > 0;
    if (ffmpeg_start(&video->ffmpeg, video->path, input, output, error))
        return true;
    ffmpeg_end(&video->ffmpeg);
    return false;
}

/* The side pipe has a line such as "frame:2 pts:1024 pts_time:0.067" for each frame, and others. */
static bool read_time(FILE *side, int64_t *time)
{
    char line[256];
    while (fgets(line, sizeof line, side))
        if (starts_with(line, "frame:") && strstr(line, " pts:")) {
            *time = strtoll(strstr(line, " pts:") + strlen(" pts:"), NULL, 10);
            return true;
        }
    return false;
}

typedef enum { FRAME_IS_READ, FRAME_IS_SKIPPED, FRAMES_HAVE_ENDED } Reading;

/* Reads the frame `next`, after any that come before it. */
static Reading read_next(Video *video, Bytes *pixels)
{
    const VideoIndex *index = &video->index;
    int64_t wanted = index->frames[video->next].time, time;
    do {
        bool has_time = read_time(video->ffmpeg.side, &time);
        if (fread(pixels->data, pixels->size, 1, video->ffmpeg.output) != 1 || !has_time)
            return FRAMES_HAVE_ENDED;
    } while (!index->lacks_times && time < wanted);
    return index->lacks_times || time == wanted ? FRAME_IS_READ : FRAME_IS_SKIPPED;
}

static void note_failure(Video *video)
{
    VideoIndex *index = &video->index;
    video->failure = ffmpeg_end(&video->ffmpeg);
    index->frames[key_before(index, video->next)].needs_one_thread = true;
    for (size_t i = video->next, end = key_after(index, i); video->has_one_thread && i < end; i++)
        index->frames[i].is_damaged = true;
}

static bool keep_early(Video *video, const Image *image, Error *error)
{
    struct EarlyFrame *early = &video->early[video->early_count++ % VIDEO_EARLY_MAX];
    early->number = video->next;
    early->is_ready = bytes_copy(&early->pixels, bytes_view(&image->pixels), error);
    return early->is_ready;
}

static bool take_early(Video *video, size_t number, Image *image)
{
    for (struct EarlyFrame *early = video->early; early < video->early + VIDEO_EARLY_MAX; early++)
        if (early->is_ready && early->number == number &&
            early->pixels.size == image->pixels.size) {
            memcpy(image->pixels.data, early->pixels.data, image->pixels.size);
            return true;
        }
    return false;
}

static bool should_start_again(const Video *video, size_t number, const Image *image)
{
    const VideoIndex *index = &video->index;
    size_t key = key_before(index, number);
    double skipped = (double)key - (double)video->next;
    return !video->ffmpeg.process || number < video->next || image->width != video->width ||
           image->height != video->height ||
           (video->has_one_thread && !index->frames[key].needs_one_thread) ||
           skipped * index->width * index->height > PIXELS_PER_START;
}

/* Reads one more frame on the way to `number` into the image. It releases the lock meanwhile. */
static bool advance(Video *video, size_t number, Image *image, bool *has_arrived, Error *error)
{
    if (should_start_again(video, number, image) &&
        !start_at(video, key_before(&video->index, number), image, error))
        return false;
    video->is_busy = true;
    pthread_mutex_unlock(&video->lock);
    Reading reading = read_next(video, &image->pixels);
    pthread_mutex_lock(&video->lock);
    video->is_busy = false;
    pthread_cond_broadcast(&video->changed);
    if (reading == FRAME_IS_SKIPPED && video->has_sought) {
        video->lead = 2 * video->lead + 1;
        ffmpeg_end(&video->ffmpeg);
    } else if (reading != FRAME_IS_READ) {
        note_failure(video);
    }
    video->has_sought = false;
    if (reading != FRAME_IS_READ)
        return true;
    *has_arrived = video->next == number;
    const VideoFrame *frame = &video->index.frames[video->next];
    bool ok =
        *has_arrived || !frame->is_expected || frame->is_damaged || keep_early(video, image, error);
    if (++video->next == video->index.count)
        ffmpeg_end(&video->ffmpeg);
    return ok;
}

static bool is_earliest(const Video *video, size_t number)
{
    for (const Request *other = video->requests; other; other = other->next)
        if (other->number < number)
            return false;
    return true;
}

static bool serve(Video *video, size_t number, Image *image, Error *error)
{
    for (bool has_arrived = false; !has_arrived && !take_early(video, number, image);) {
        if (video->index.frames[number].is_damaged)
            return image_fail_damaged(image, "video", video->failure.complaint, error);
        if (video->is_busy || !is_earliest(video, number))
            pthread_cond_wait(&video->changed, &video->lock);
        else if (!advance(video, number, image, &has_arrived, error))
            return false;
    }
    return true;
}

bool video_read(Video *video, size_t number, Image *image, Error *error)
{
    pthread_mutex_lock(&video->lock);
    Request request = {video->requests, number}, **link = &video->requests;
    *link = &request;
    bool ok = serve(video, number, image, error);
    while (*link != &request)
        link = &(*link)->next;
    *link = request.next;
    pthread_cond_broadcast(&video->changed);
    pthread_mutex_unlock(&video->lock);
    return ok;
}

void video_rest(Video *video)
{
    pthread_mutex_lock(&video->lock);
    if (!video->requests) {
        ffmpeg_end(&video->ffmpeg);
        for (size_t i = 0; i < VIDEO_EARLY_MAX; i++) {
            bytes_free(&video->early[i].pixels);
            video->early[i].is_ready = false;
        }
    }
    pthread_mutex_unlock(&video->lock);
}

void video_close(Video *video)
{
    video_rest(video);
    video_index_free(&video->index);
}
