#include "discover/color_video.h"

#include <math.h>

#include "discover/app.h"

#define FOR_NO_COLOR "for no colour name only the depth images or their own folder"

/* Depth image n goes with the video's frame `first` + n, or with the n-th period after that. */
typedef struct {
    enum { BY_ORDER, BY_NUMBER, BY_PERIOD } basis;
    size_t first;
} Rule;

/* A video is looked for only in a recording that was named by its folder, and has no colour yet. */
static bool find_video(const Recording *recording, const SourceChoices *choices, const char **path,
                       Error *error)
{
    if (!choices->recording || choices->color_folder || recording->folder_count == 0)
        return true;
    FOR_EACH_FRAME (frame, recording)
        if (frame->color.name || frame->lacks_color)
            return true;
    const SearchFolder *innermost = &recording->folders[recording->folder_count - 1];
    FOR_EACH_ENTRY (entry, &innermost->entries) {
        if (!words_match_suffix(entry->path, "mp4|mov|m4v|mkv|webm|avi") || entry->is_folder ||
            (entry->roles & (NAMED_COLOR | NAMED_DEPTH | NAMED_OTHER_IMAGE)) != NAMED_COLOR)
            continue;
        if (*path)
            return fail(error, "%s and %s may both be the colour; name one after the folder", *path,
                        entry->path);
        if (!entry_check_link(entry, error))
            return false;
        *path = entry->path;
    }
    return true;
}

/* How many periods after the frame `first` this one is shown. */
static double periods_after(const VideoIndex *index, size_t first, size_t number)
{
    return round(((double)index->frames[number].time - (double)index->frames[first].time) /
                 index->period);
}

/* Looks for a rule by which the depth images and the frames from `first` on end together. */
static bool find_rule_from(size_t first, const VideoIndex *index, const Column *numbers,
                           size_t depths, Rule *rule)
{
    double frames = (double)(index->count - first);
    bool counts_from_0 = numbers && numbers->is_unique && numbers->min == 0;
    /* The encoder dropped frames, which leaves gaps in its times. The depth may have gaps too. */
    if (counts_from_0 && frames <= numbers->max && frames > 2 &&
        periods_after(index, first, index->count - 1) == numbers->max)
        *rule = (Rule){BY_PERIOD, first};
    else if (index->count - first == depths)
        *rule = (Rule){BY_ORDER, first};
    /* Some depth images are lost, or only every few were saved. */
    else if (counts_from_0 && frames > numbers->max && frames <= numbers->max + numbers->step)
        *rule = (Rule){BY_NUMBER, first};
    else
        return false;
    return true;
}

/*
 * Stray Scanner numbers its depth images by the video's frames. It stamps the first frame before
 * the video's start, so players hide that one, but it counts.
 */
static bool find_rule(const Recording *recording, const VideoIndex *index, Rule *rule)
{
    const Column *numbers = series_number_column(&recording->names);
    size_t depths = recording->count;
    bool is_app =
        numbers && recording->app && recording->app->numbers_video_frames && index->hidden <= 1;
    *rule = (Rule){is_app ? BY_NUMBER : BY_ORDER, is_app ? 0 : index->hidden};
    if (is_app && numbers->max < (double)index->count)
        return true;
    if (index->listing.is_file_damaged) /* Its length is unknown. */
        return is_app || !numbers || numbers->max - numbers->min + 1 == (double)depths;
    return find_rule_from(rule->first, index, numbers, depths, rule) ||
           find_rule_from(0, index, numbers, depths, rule);
}

/* The frame that is shown so many periods after the first, or SIZE_MAX. Calls come in order. */
static size_t frame_at_period(const VideoIndex *index, size_t first, double periods, size_t *at)
{
    while (*at + 1 < index->count && periods_after(index, first, *at) < periods)
        ++*at;
    return periods_after(index, first, *at) == periods ? *at : SIZE_MAX;
}

static bool apply_rule(Recording *recording, Video *video, Rule rule, Notes *notes, Error *error)
{
    const VideoIndex *index = &video->index;
    size_t at = rule.first, missing = 0;
    FOR_EACH_FRAME (frame, recording) {
        double own = rule.basis == BY_ORDER ? (double)frame->position
                                            : recording_number_of(recording, frame);
        size_t number = own < 0 || own >= VIDEO_FRAMES_MAX ? SIZE_MAX : rule.first + (size_t)own;
        if (rule.basis == BY_PERIOD)
            number = frame_at_period(index, rule.first, own, &at);
        frame->lacks_color = number >= index->count;
        if (!frame->lacks_color) {
            const char *name =
                pool_format(&recording->strings, error, "%s#%06zu", video->path, number);
            if (!name)
                return false;
            frame->color = image_in_video(video, number, name);
        } else if (index->listing.is_file_damaged) {
            error_set(error, ERROR_INPUT,
                      "%s: %s is damaged or truncated before its frame (%s); copy the video again",
                      frame->depth.name, video->path, index->listing.complaint);
            if (!recording_fail_frame(recording, frame, error))
                return false;
        } else {
            missing++;
        }
    }
    if (missing)
        notes_add(notes, NOTE_WARNING,
                  "depth images that have no frame in %s, and so no colour: %zu", video->path,
                  missing);
    return true;
}

bool color_video_pair(Recording *recording, const SourceChoices *choices, Notes *notes,
                      Error *error)
{
    const char *path = choices->color_video;
    if (!path && !choices->seeks_no_video && !find_video(recording, choices, &path, error))
        return false;
    if (!path)
        return true;
    Video *video = videos_open(&recording->videos, path, error);
    if (!video && error->kind == ERROR_INPUT && !choices->color_video)
        return error_append(error, ", or " FOR_NO_COLOR);
    if (!video || !recording_read_names(recording, error))
        return false;
    Rule rule;
    if (!find_rule(recording, &video->index, &rule))
        notes_doubt(notes, 0,
                    "%s: it has %zu frames for %zu depth image%s, and nothing shows which belong "
                    "together; " FOR_NO_COLOR ", name each one's frame as %s#NUMBER with --list",
                    path, video->index.count - video->index.hidden, recording->count,
                    recording->count == 1 ? "" : "s", path);
    return apply_rule(recording, video, rule, notes, error);
}
