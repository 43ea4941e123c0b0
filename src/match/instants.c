/*
 * The camera with the most frames starts the instants. Another camera's frame joins an instant if
 * each is the other's nearest, and they are close enough. Any other frame starts an instant of its
 * own, which later cameras may join. So a dropped frame shifts nothing.
 */
#include "match/instants.h"

#include <math.h>
#include <stdlib.h>

#include "text/number.h"

/* Of the frame period. Cameras that run freely are up to half of it apart, and stamps jitter. */
#define TOLERANCE_SHARE 0.6

/* A frame or an instant. */
typedef struct {
    double value; /* it comes first, so that numbers_compare sorts these */
    size_t index;
} Mark;

typedef struct {
    const CameraFrames *cameras;
    size_t camera_count;
    double tolerance;
    Mark *instants, *frames; /* each has room for all frames of all cameras */
    size_t instant_count;
    size_t *instant_of; /* by frame, for one camera after another */
} Matcher;

static const Column *column_of(const CameraFrames *camera, bool by_time)
{
    const Column *column =
        by_time ? series_time_column(camera->names) : series_number_column(camera->names);
    bool is_usable = column && column->distinct == camera->names->count;
    return is_usable && (by_time || camera->has_own_numbers) ? column : NULL;
}

/* The place of the nearest among sorted marks, of which there must be some. */
static size_t nearest(const Mark *marks, size_t count, double value)
{
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (value - marks[middle].value > marks[middle + 1].value - value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns how many of its frames have joined an instant that was there. */
static size_t add_camera(Matcher *matcher, const Column *column, size_t count, size_t *instant_of)
{
    size_t old = matcher->instant_count, joined = 0;
    Mark *frames = matcher->frames, *instants = matcher->instants;
    for (size_t i = 0; i < count; i++)
        frames[i] = (Mark){column->values[i], i};
    qsort(frames, count, sizeof *frames, numbers_compare);
    /* At half a period apart, jitter would flip the choice, so it leans towards the last one. */
    double lean = 0;
    for (size_t i = 0; i < count; i++) {
        Mark *instant = old ? &instants[nearest(instants, old, frames[i].value - lean)] : NULL;
        bool joins = instant && fabs(instant->value - frames[i].value) <= matcher->tolerance &&
                     nearest(frames, count, instant->value + lean) == i;
        lean = joins ? (2 * TOLERANCE_SHARE - 1) * (frames[i].value - instant->value) : 0;
        if (!joins) {
            instant = &instants[matcher->instant_count];
            *instant = (Mark){frames[i].value, matcher->instant_count++};
        }
        joined += joins;
        instant_of[frames[i].index] = instant->index;
    }
    qsort(instants, matcher->instant_count, sizeof *instants, numbers_compare);
    return joined;
}

static size_t frames_before(const Matcher *matcher, size_t camera)
{
    size_t count = 0;
    for (size_t i = 0; i < camera; i++)
        count += matcher->cameras[i].names->count;
    return count;
}

/* Frame numbers must be equal. Numbers far apart are times in some unit. */
static double tolerance_of(const Column *column, double given)
{
    if (column->is_time && given >= 0)
        return given;
    return column->is_time || column_may_be_clock(column) ? TOLERANCE_SHARE * column->step : 0;
}

/* NULL if most frames of each camera have found an instant, or else a camera of which that is
 * false. */
static const CameraFrames *match_by(Matcher *matcher, bool by_time, double tolerance)
{
    const CameraFrames *cameras = matcher->cameras;
    size_t first = 0;
    for (size_t i = 0; i < matcher->camera_count; i++) {
        if (!column_of(&cameras[i], by_time))
            return &cameras[i];
        first = cameras[i].names->count > cameras[first].names->count ? i : first;
    }
    matcher->tolerance = tolerance_of(column_of(&cameras[first], by_time), tolerance);
    matcher->instant_count = 0;
    for (size_t turn = 0; turn < matcher->camera_count; turn++) {
        size_t i = (first + turn) % matcher->camera_count, count = cameras[i].names->count;
        size_t joined = add_camera(matcher, column_of(&cameras[i], by_time), count,
                                   matcher->instant_of + frames_before(matcher, i));
        if (turn > 0 && 2 * joined < count)
            return &cameras[i];
    }
    return NULL;
}

static bool fill_in(Instants *instants, Matcher *matcher, Error *error)
{
    size_t count = instants->count = matcher->instant_count, cameras = instants->cameras;
    instants->frames = calloc(count * cameras + 1, sizeof *instants->frames);
    instants->values = calloc(count + 1, sizeof *instants->values);
    if (!instants->frames || !instants->values)
        return fail_memory(error);
    Mark *places = matcher->frames; /* by the order in which the instants were started */
    for (size_t i = 0; i < count; i++) {
        places[matcher->instants[i].index].index = i;
        instants->values[i] = matcher->instants[i].value;
    }
    for (size_t i = 0; i < count * cameras; i++)
        instants->frames[i] = NO_FRAME;
    const size_t *instant_of = matcher->instant_of;
    for (size_t camera = 0; camera < cameras; camera++)
        for (size_t frame = 0; frame < matcher->cameras[camera].names->count; frame++)
            instants->frames[places[*instant_of++].index * cameras + camera] = frame;
    return true;
}

static bool match(Instants *instants, Matcher *matcher, size_t total, double tolerance,
                  Error *error)
{
    /* One frame from each camera is one instant, whatever their names. */
    matcher->instant_count = 1;
    if (total == matcher->camera_count && tolerance < 0)
        return fill_in(instants, matcher, error);
    const CameraFrames *odd = match_by(matcher, true, tolerance);
    bool has_times = !odd || column_of(odd, true);
    instants->is_by_time = !odd;
    const CameraFrames *odd_by_number = odd ? match_by(matcher, false, tolerance) : NULL;
    if (!odd_by_number)
        return fill_in(instants, matcher, error);
    if (has_times)
        return fail(error,
                    "%s: most of its frames are at other times than the other cameras'; put all on "
                    "one clock, or raise --max-time-diff",
                    odd->label);
    return fail(error,
                "%s: its frames do not share their times or numbers with the other cameras'; give "
                "the frames of one instant the same number",
                odd_by_number->label);
}

bool instants_match(Instants *instants, const CameraFrames *cameras, size_t count, double tolerance,
                    Error *error)
{
    *instants = (Instants){.cameras = count};
    Matcher matcher = {.cameras = cameras, .camera_count = count};
    size_t total = frames_before(&matcher, count);
    matcher.instants = calloc(total + 1, sizeof(Mark));
    matcher.frames = calloc(total + 1, sizeof(Mark));
    matcher.instant_of = calloc(total + 1, sizeof(size_t));
    bool ok = matcher.instants && matcher.frames && matcher.instant_of
                  ? match(instants, &matcher, total, tolerance, error)
                  : fail_memory(error);
    free(matcher.instants);
    free(matcher.frames);
    free(matcher.instant_of);
    return ok;
}

void instants_free(Instants *instants)
{
    free(instants->frames);
    free(instants->values);
}
