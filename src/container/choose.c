#include "container/choose.h"

#include <fnmatch.h>

#include "container/pictures.h"
#include "container/ros.h"
#include "container/topics.h"

/* How well a stream fits: 0 is not at all. `depth` is NULL while that is being chosen. */
typedef int Fit(const Stream *stream, const Stream *depth);

enum { LISTED_MAX = 12 };

/* Appends the streams whose fit is at least `least`, as many as there is room for. */
static void list_streams(const Container *container, Fit *fit, const Stream *depth, int least,
                         Error *error)
{
    int count = 0;
    FOR_EACH_STREAM (stream, container) {
        if (fit(stream, depth) < least || ++count > LISTED_MAX)
            continue;
        error_append(error, "%s%.120s (%.80s)", count > 1 ? ", " : "", stream->name,
                     *stream->facts.encoding.text ? stream->facts.encoding.text : stream->type);
    }
    if (count == 0)
        error_append(error, "no messages");
    if (count > LISTED_MAX)
        error_append(error, " and %d more, which --info lists", count - LISTED_MAX);
}

enum { HAS_MESSAGES = 1, HAS_IMAGES };

static int fit_as_anything(const Stream *stream, const Stream *depth)
{
    (void)depth;
    return stream->count ? HAS_MESSAGES + stream_holds_images(stream) : 0;
}

/* The image streams, or all streams if there are none. */
static void list_contents(const Container *container, Error *error)
{
    int least = HAS_MESSAGES;
    FOR_EACH_STREAM (stream, container)
        least = fit_as_anything(stream, NULL) == HAS_IMAGES ? HAS_IMAGES : least;
    list_streams(container, fit_as_anything, NULL, least, error);
}

enum { DEPTH_UNREADABLE = 1, DEPTH_BY_ENCODING, DEPTH_BY_NAME };

/* ROS keeps 16UC1 and 32FC1 for measurements, and mono16 for brightness. Drivers mix them up. */
static int fit_as_depth(const Stream *stream, const Stream *depth)
{
    (void)depth;
    const StreamFacts *facts = &stream->facts;
    if (fit_as_anything(stream, NULL) != HAS_IMAGES)
        return 0;
    unsigned role = topic_parse(stream->name).role;
    if (facts->problem)
        return role == NAMED_DEPTH ? DEPTH_UNREADABLE : 0;
    if (facts->channels != 1 || facts->type == SAMPLE_U8)
        return 0;
    if (role)
        return role == NAMED_DEPTH ? DEPTH_BY_NAME : 0;
    return words_contain(facts->encoding.text, "16UC1|32FC1|compressedDepth") ? DEPTH_BY_ENCODING
                                                                              : 0;
}

static bool share_device(const Stream *a, const Stream *b)
{
    return strcmp(topic_parse(a->name).device.text, topic_parse(b->name).device.text) == 0;
}

/* These add up, so that a readable stream of the same device and frame wins. */
enum { IS_COLOR = 1, SAME_FRAME = 2, SAME_DEVICE = 4, IS_READABLE = 8 };

static int fit_as_color(const Stream *stream, const Stream *depth)
{
    const StreamFacts *facts = &stream->facts;
    if (fit_as_anything(stream, NULL) != HAS_IMAGES || stream == depth)
        return 0;
    Topic topic = topic_parse(stream->name);
    bool is_grey = !facts->problem && facts->channels == 1;
    if (topic.role == NAMED_COLOR ? is_grey && facts->type != SAMPLE_U8 : topic.role || is_grey)
        return 0;
    /* In a RealSense's own files, a frame_id is only a version number. */
    bool has_frame = *facts->frame_id.text && !ros_is_realsense_topic(stream->name);
    int fit =
        SAME_FRAME * (has_frame && !strcmp(facts->frame_id.text, depth->facts.frame_id.text)) +
        SAME_DEVICE * share_device(stream, depth);
    return IS_COLOR + fit + IS_READABLE * (fit && !facts->problem);
}

/*
 * `is_alone` is false if another topic fits as well. Among the transports of one topic, the one
 * with most messages wins, and on a tie the raw one, which sorts first.
 */
static Stream *best_stream(const Container *container, Fit *fit, const Stream *depth,
                           bool *is_alone)
{
    Stream *best = NULL;
    int best_fit = 0;
    *is_alone = true;
    FOR_EACH_STREAM (stream, container) {
        int own = fit(stream, depth);
        if (own == 0 || own < best_fit)
            continue;
        *is_alone = own > best_fit || (*is_alone && strcmp(topic_parse(stream->name).base.text,
                                                           topic_parse(best->name).base.text) == 0);
        best = own > best_fit || stream->count > best->count ? stream : best;
        best_fit = own;
    }
    return best;
}

static bool probe_all(const Container *container, Error *error)
{
    FOR_EACH_STREAM (stream, container)
        if (stream_holds_images(stream) && !pictures_probe(stream, error))
            return false;
    return true;
}

static bool find_named(const Container *container, const char *name, Stream **found, Error *error)
{
    *found = container_find(container, name);
    FOR_EACH_STREAM (stream, container)
        if (!*found && stream->count && names_agree(topic_parse(stream->name).base.text, name))
            *found = stream;
    if (*found && stream_holds_images(*found))
        return pictures_probe(*found, error);
    if (!probe_all(container, error))
        return false;
    error_set(error, ERROR_INPUT, "%s: it has no images under '%.200s'%s%.200s; it holds ",
              container->path, name, *found ? ", but " : "", *found ? (*found)->type : "");
    list_contents(container, error);
    return false;
}

static bool fail_without_depth(const Container *container, Error *error)
{
    error_set(error, ERROR_INPUT, "%s: no depth found; it holds ", container->path);
    list_contents(container, error);
    return error_append(error, "; %s",
                        container->damage ? "the rest is damaged"
                        : container->cut  ? "it was cut off before any"
                                          : "if one of them is depth, name it with --depth-topic");
}

/* Its cameras are in messages of Orbbec's own, and its depth may be unprocessed disparity. */
static bool check_is_not_orbbecs(const Container *container, Error *error)
{
    FOR_EACH_STREAM (stream, container)
        if (fnmatch("/cam/sensor_[0-9]*/frameType_[0-9]*", stream->name, 0) == 0)
            return fail(
                error,
                "%s: this is a bag of the Orbbec SDK v2, which is not read; play it back in "
                "that SDK and save the frames as PNGs, or record with Orbbec's ROS driver "
                "or its K4A wrapper",
                container->path);
    return true;
}

bool choose_depth(Container *container, const char *name, Stream **depth, Notes *notes,
                  Error *error)
{
    bool is_alone = true;
    if (!check_is_not_orbbecs(container, error))
        return false;
    if (name ? !find_named(container, name, depth, error) : !probe_all(container, error))
        return false;
    if (!name)
        *depth = best_stream(container, fit_as_depth, NULL, &is_alone);
    if (!*depth)
        return fail_without_depth(container, error);
    if ((*depth)->facts.problem)
        return fail(error, "%s", (*depth)->facts.problem);
    int fit = fit_as_depth(*depth, NULL);
    if (!is_alone) {
        error_set(error, ERROR_INPUT, "%s: several streams could be the depth: ", container->path);
        list_streams(container, fit_as_depth, NULL, fit, error);
        return error_append(error,
                            "; choose one with --depth-topic, or for several cameras add --rig");
    }
    if (name ? topic_parse((*depth)->name).role == NAMED_OTHER_IMAGE : fit == DEPTH_BY_ENCODING)
        notes_add(notes, NOTE_WARNING, "%s: %s is taken as depth, though its name %s",
                  container->path, (*depth)->name,
                  name ? "says that it is infrared or the like"
                       : "does not say so; confirm that with --depth-topic");
    return true;
}

static int fit_as_depth_of_device(const Stream *stream, const Stream *example)
{
    return share_device(stream, example) ? fit_as_depth(stream, NULL) : 0;
}

bool choose_cameras(Container *container, const char **names, int capacity, int *count,
                    Error *error)
{
    bool is_alone;
    if (!probe_all(container, error))
        return false;
    FOR_EACH_STREAM (stream, container) {
        if (!fit_as_depth(stream, NULL) ||
            best_stream(container, fit_as_depth_of_device, stream, &is_alone) != stream)
            continue;
        if (!is_alone) {
            error_set(error, ERROR_INPUT,
                      "%s: several streams could be one camera's depth: ", container->path);
            list_streams(container, fit_as_depth_of_device, stream, fit_as_depth(stream, NULL),
                         error);
            return error_append(error, "; give --depth-topic once for each camera");
        }
        if (*count == capacity)
            return fail(error, "%s: it has more than %d cameras; choose some with --depth-topic",
                        container->path, capacity);
        names[(*count)++] = stream->name;
    }
    return *count > 0 || fail_without_depth(container, error);
}

bool choose_color(const Stream *depth, const char *name, Stream **color, Notes *notes, Error *error)
{
    const Container *container = depth->container;
    bool is_alone = true;
    *color = NULL;
    if (name && words_match(name, "none"))
        return true;
    if (name ? !find_named(container, name, color, error) : !probe_all(container, error))
        return false;
    if (!name)
        *color = best_stream(container, fit_as_color, depth, &is_alone);
    if (!*color)
        return true;
    int fit = fit_as_color(*color, depth);
    if (!name && fit == IS_COLOR) {
        error_set(error, ERROR_INPUT, "%s: no colour is used, as nothing ties %s to ",
                  container->path, depth->name);
        list_streams(container, fit_as_color, depth, fit, error);
        notes_add(notes, NOTE_WARNING, "%.900s; name one with --color-topic, or give it none",
                  error->message);
        *color = NULL;
        return true;
    }
    if ((*color)->facts.problem)
        return fail(error, "%s, or add --color-topic none", (*color)->facts.problem);
    if (is_alone && !name && fit == IS_COLOR + SAME_FRAME + IS_READABLE)
        notes_add(notes, NOTE_WARNING,
                  "%s: %s is taken as the colour of %s only because their frames have one name; "
                  "confirm that with --color-topic, or give it none",
                  container->path, (*color)->name, depth->name);
    if (is_alone)
        return true;
    error_set(error, ERROR_INPUT,
              "%s: several streams could be the colour of %s: ", container->path, depth->name);
    list_streams(container, fit_as_color, depth, fit, error);
    return error_append(error, "; choose one with --color-topic");
}
