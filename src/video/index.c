#include "video/index.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "image/decoders.h"
#include "text/number.h"
#include "text/words.h"

enum { PACKET_IS_KEY = 1, PACKET_IS_CORRUPT = 2 };

/*
 * A failed copy leaves whole sectors of zeros, and most decoders accept them. H.264 and HEVC never
 * code three zero bytes in a row, and VP8 and VP9 hardly ever many. A few may be padding.
 */
enum { ZEROS_MAX = 256 };

/* What the packets so far show, in the order of decoding. */
typedef struct {
    int64_t decoded_until; /* it rises until a corrupt packet */
    bool forbids_zeros, has_zeros;
    size_t zeros, zeros_start; /* the run of them that was read last, and its first packet */
    int64_t damaged_until;     /* the time of the next key frame after a long run */
} Listing;

/* The two numbers that end a line such as "#tb 0: 1/600" or "#dimensions 0: 1920x1440". */
static void read_pair(const char *line, const char *title, long pair[2])
{
    char *end;
    if (!starts_with(line, title))
        return;
    pair[0] = strtol(line + strlen(title), &end, 10);
    pair[1] = *end ? strtol(end + 1, NULL, 10) : 0;
}

/* Reads the last packet's bytes, and marks the frames from the start of a long run of zeros on. */
static void look_for_zeros(VideoIndex *index, FILE *packets, size_t size, Listing *listing)
{
    uint8_t bytes[1 << 16];
    size_t first = index->count;
    for (size_t got; size && (got = fread(bytes, 1, MIN(size, sizeof bytes), packets)); size -= got)
        for (size_t i = 0; listing->forbids_zeros && i < got; i++) {
            listing->zeros = bytes[i] ? 0 : listing->zeros + 1;
            if (listing->zeros == 1)
                listing->zeros_start = index->count - 1;
            if (listing->zeros > ZEROS_MAX)
                first = MIN(first, listing->zeros_start);
        }
    for (size_t i = first; i < index->count; i++) {
        index->frames[i].is_damaged = listing->has_zeros = true;
        listing->damaged_until = INT64_MAX;
        listing->zeros_start = i;
    }
}

/*
 * A packet's line has its stream, decoding time, display time, duration, size and checksum. Its
 * flags follow unless they mark just a key frame.
 */
static bool add_packet(VideoIndex *index, const char *line, FILE *packets, Listing *listing,
                       Error *error)
{
    enum { STREAM, DECODING_TIME, TIME, DURATION, SIZE, FIELDS };
    int64_t fields[FIELDS];
    char *end = (char *)line;
    for (int i = 0; i < FIELDS; i++)
        fields[i] = strtoll(end + (*end == ','), &end, 10);
    const char *flag_text = strstr(end, "F=");
    long flags = flag_text ? strtol(flag_text + strlen("F="), NULL, 16) : PACKET_IS_KEY;
    index->listing.is_file_damaged |= (flags & PACKET_IS_CORRUPT) != 0;
    if (!index->listing.is_file_damaged)
        listing->decoded_until = fields[DECODING_TIME];
    index->lacks_times |= fields[TIME] == INT64_MIN;
    index->checksum = libdeflate_crc32(index->checksum, line, strlen(line));
    VideoFrame frame = {.time = fields[TIME], .is_key = flags & PACKET_IS_KEY};
    if (frame.is_key && listing->damaged_until == INT64_MAX)
        listing->damaged_until = frame.time;
    frame.is_damaged = frame.time < listing->damaged_until;
    if (!ARRAY_APPEND(index->frames, index->count, error, frame))
        return false;
    look_for_zeros(index, packets, (size_t)fields[SIZE], listing);
    return true;
}

/* ffmpeg writes a line for each packet to the side pipe, and then the packet to its output. */
static bool list_packets(VideoIndex *index, const char *path, Listing *listing, Error *error)
{
    Ffmpeg ffmpeg;
    char line[1024];
    long tick[2] = {0}, size[2] = {0};
#define COPY_AS(format) "-c", "copy", "-copyinkf", "-flush_packets", "1", "-f", format
    const char *outputs[] = {COPY_AS("framecrc"), "pipe:3", "-map", "0:V:0",
                             COPY_AS("rawvideo"), NULL};
    bool ok = ffmpeg_start(&ffmpeg, path, (const char *[]){NULL}, outputs, error);
    while (ok && fgets(line, sizeof line, ffmpeg.side)) {
        read_pair(line, "#tb 0:", tick);
        read_pair(line, "#dimensions 0:", size);
        listing->forbids_zeros |=
            starts_with(line, "#codec_id") && words_contain(line, "h264|hevc|vp8|vp9");
        if (index->count == VIDEO_FRAMES_MAX)
            ok = fail(error, "%s: too long: the limit is %d frames; split it", path,
                      VIDEO_FRAMES_MAX);
        else if (starts_with(line, "0,"))
            ok = add_packet(index, line, ffmpeg.output, listing, error);
    }
    if (ok)
        (void)fgetc(ffmpeg.output); /* At the end of its output, ffmpeg_end waits for it. */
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
    Listing listing = {.decoded_until = INT64_MIN, .damaged_until = INT64_MIN};
    *index = (VideoIndex){0};
    if (!list_packets(index, path, &listing, error))
        return false;
    if (index->count && !index->lacks_times)
        qsort(index->frames, index->count, sizeof *index->frames, compare_frames);
    for (size_t i = 1; i < index->count; i++)
        index->lacks_times |= index->frames[i].time == index->frames[i - 1].time;
    for (size_t i = 0; i < index->count; i++) {
        /* Without times, nothing shows which frames the damage reaches. */
        if (index->lacks_times)
            index->frames[i] = (VideoFrame){.time = (int64_t)i, .is_damaged = listing.has_zeros};
        index->hidden += index->frames[i].time < 0;
    }
    if (!find_period(index, error))
        return false;
    if (index->listing.is_file_damaged)
        end_at_damage(index, index->lacks_times ? -1 : listing.decoded_until);
    return index->count > index->hidden ||
           fail(error, "%s: damaged or truncated video (%s); copy or export it again", path,
                index->listing.complaint);
}

void video_index_free(VideoIndex *index)
{
    free(index->frames);
}
