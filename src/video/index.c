#include "video/index.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "image/decoders.h"
#include "text/number.h"
#include "text/words.h"

enum { PACKET_IS_KEY = 1, PACKET_IS_CORRUPT = 2 };

/* The two numbers that end a line such as "#tb 0: 1/600" or "#dimensions 0: 1920x1440". */
static void read_pair(const char *line, const char *title, long pair[2])
{
    char *end;
    if (!starts_with(line, title))
        return;
    pair[0] = strtol(line + strlen(title), &end, 10);
    pair[1] = *end ? strtol(end + 1, NULL, 10) : 0;
}

/*
 * A packet's line has its stream, decoding time, display time, duration, size and checksum. Its
 * flags follow unless they mark just a key frame. `*decoded_until` rises until a corrupt packet.
 */
static bool add_packet(VideoIndex *index, const char *line, int64_t *decoded_until, Error *error)
{
    char *end;
    int64_t decoding_time = strtoll(line + strlen("0,"), &end, 10);
    int64_t time = strtoll(end + (*end == ','), &end, 10);
    const char *flag_text = strstr(end, "F=");
    long flags = flag_text ? strtol(flag_text + strlen("F="), NULL, 16) : PACKET_IS_KEY;
    index->listing.is_file_damaged |= (flags & PACKET_IS_CORRUPT) != 0;
    if (!index->listing.is_file_damaged)
        *decoded_until = decoding_time;
    index->lacks_times |= time == INT64_MIN;
    index->checksum = libdeflate_crc32(index->checksum, line, strlen(line));
    VideoFrame frame = {.time = time, .is_key = flags & PACKET_IS_KEY};
    return ARRAY_APPEND(index->frames, index->count, error, frame);
}

static bool list_packets(VideoIndex *index, const char *path, int64_t *decoded_until, Error *error)
{
    Ffmpeg ffmpeg;
    char line[1024];
    long tick[2] = {0}, size[2] = {0};
    bool ok =
        ffmpeg_start(&ffmpeg, path, (const char *[]){NULL},
                     (const char *[]){"-c", "copy", "-copyinkf", "-f", "framecrc", NULL}, error);
    while (ok && fgets(line, sizeof line, ffmpeg.output)) {
        read_pair(line, "#tb 0:", tick);
        read_pair(line, "#dimensions 0:", size);
        if (index->count == VIDEO_FRAMES_MAX)
            ok = fail(error, "%s: too long: the limit is %d frames; split it", path,
                      VIDEO_FRAMES_MAX);
        else if (starts_with(line, "0,"))
            ok = add_packet(index, line, decoded_until, error);
    }
    bool has_corrupt_packet = index->listing.is_file_damaged;
    index->listing = ffmpeg_end(&ffmpeg);
    index->listing.is_file_damaged |= has_corrupt_packet;
    if (!ok || index->count == 0)
        return ok;
    index->tick = tick[1] ? (double)tick[0] / (double)tick[1] : 0;
    index->width = (int)size[0];
    index->height = (int)size[1];
    return image_check_shape(&(Image){.label = path},
                             (ImageShape){(size_t)size[0], (size_t)size[1], 3, SAMPLE_U8}, error);
}

static int compare_frames(const void *first, const void *second)
{
    const VideoFrame *a = first, *b = second;
    return (a->time > b->time) - (a->time < b->time);
}

static bool find_period(VideoIndex *index, Error *error)
{
    double *times = calloc(index->count + 1, sizeof *times);
    if (!times)
        return fail_memory(error);
    for (size_t i = 0; i < index->count; i++)
        times[i] = (double)index->frames[i].time;
    index->period = numbers_median_step(times, index->count);
    free(times);
    return true;
}

/*
 * A frame's number is sure only if no earlier frame is missing. Lost packets leave a gap in time,
 * and those beyond a cut may be shown at any time after the last decoding time.
 */
static void end_at_damage(VideoIndex *index, int64_t decoded_until)
{
    const VideoFrame *frames = index->frames;
    size_t whole = 0;
    while (whole < index->count && frames[whole].time <= decoded_until &&
           (whole == 0 ||
            (double)frames[whole].time - (double)frames[whole - 1].time < 1.5 * index->period))
        whole++;
    index->count = whole;
}

bool video_index_read(VideoIndex *index, const char *path, Error *error)
{
    int64_t decoded_until = INT64_MIN;
    *index = (VideoIndex){0};
    if (!list_packets(index, path, &decoded_until, error))
        return false;
    if (index->count && !index->lacks_times)
        qsort(index->frames, index->count, sizeof *index->frames, compare_frames);
    for (size_t i = 1; i < index->count; i++)
        index->lacks_times |= index->frames[i].time == index->frames[i - 1].time;
    for (size_t i = 0; i < index->count; i++) {
        if (index->lacks_times)
            index->frames[i] = (VideoFrame){.time = (int64_t)i};
        index->hidden += index->frames[i].time < 0;
    }
    if (!find_period(index, error))
        return false;
    if (index->listing.is_file_damaged)
        end_at_damage(index, index->lacks_times ? -1 : decoded_until);
    return index->count > index->hidden ||
           fail(error, "%s: damaged or truncated video (%s); copy or export it again", path,
                index->listing.complaint);
}

void video_index_free(VideoIndex *index)
{
    free(index->frames);
}
