/*
 * A recording in a container. Each depth image is a frame, so the index alone lists them. Whatever
 * needs a chunk to be decompressed, such as finding a frame's colour, is left to the frame's
 * worker.
 */
#include <math.h>
#include <stdlib.h>

#include "base/thread.h"
#include "container/choose.h"
#include "container/open.h"
#include "discover/layout.h"
#include "recording/container_poses.h"
#include "source/kind.h"
#include "text/number.h"

typedef struct {
    const Stream *color;
    int64_t tolerance;
    const char *names[]; /* of the colour images */
} Pairing;

/* A folder that holds both images and a container is read as images. */
static bool accepts(const SourceChoices *choices)
{
    const char *path = choices->recording;
    if (!path || choices->color_folder || choices->color_video || !container_is_in_folder(path))
        return path && container_is_file(path);
    Recording images = {0};
    bool has_images = layout_find_frames(&images, choices, &(Notes){0}, &(Error){0});
    recording_free(&images);
    return !has_images;
}

static bool locate(FrameInfo *frame, Notes *notes, Error *error)
{
    const Stream *depth = frame->depth.location;
    const Container *container = depth->container;
    const Pairing *pairing = frame->color.location;
    Moment moment;
    Neighbours found;
    frame->color = (EncodedImage){0};
    if (!frame_read_time(frame, &moment, error))
        return false;
    if (stamps_run_backwards(depth, frame->depth.index))
        notes_warn_once(notes,
                        "the stamps run backwards; frames are numbered as they were recorded",
                        container->path);
    if (!pairing)
        return true;
    moment.time -= container->depth_delay;
    moment.stamp -= container->depth_delay;
    if (!stamps_find(pairing->color, moment, pairing->tolerance, &found, error))
        return false;
    frame->lacks_color = found.distance > pairing->tolerance;
    if (!frame->lacks_color)
        frame->color =
            image_in_message(pairing->color, found.nearest, pairing->names[found.nearest]);
    else if (!container->is_paired)
        notes_add(
            notes, NOTE_WARNING_ONCE,
            "%s: it has no colour, as the nearest image is %.3g s away; raise --max-time-diff "
            "to use that",
            frame->depth.name, seconds_of(found.distance));
    return true;
}

/*
 * As in the cameras' SDKs, images within half the colour's period belong together. That rule is not
 * applied to colour that is slower than any video mode, because such images are stills.
 */
static double tolerance_of(const Stream *color, const SourceChoices *choices)
{
    enum { TIMES_MAX = 64 };
    const double slowest_period = 1 / 4.5;
    double times[TIMES_MAX];
    size_t count = color->count < TIMES_MAX ? color->count : TIMES_MAX;
    for (size_t i = 0; i < count; i++)
        times[i] = seconds_of(color->messages[i].time - color->messages->time);
    double period = numbers_median_step(times, count);
    return choices->max_time_diff_given || period > slowest_period
               ? choices->max_time_diff
               : fmax(choices->max_time_diff, period / 2);
}

static bool open_pairing(Recording *recording, const Stream *color, double max_time_diff,
                         Error *error)
{
    Pairing *pairing = recording->reader = malloc(sizeof *pairing + color->count * sizeof(char *));
    if (!pairing)
        return fail_memory(error);
    pairing->color = color;
    pairing->tolerance =
        color->container->is_paired ? 0 : llround(max_time_diff * NANOSECONDS_PER_SECOND);
    for (size_t i = 0; i < color->count; i++) {
        pairing->names[i] = message_name(color, i, &recording->strings, error);
        if (!pairing->names[i])
            return false;
    }
    return true;
}

static bool add_frames(Recording *recording, const OpenCapture *open, Error *error)
{
    const Stream *depth = open->capture.depth, *color = open->capture.color;
    for (size_t i = 0; i < depth->count; i++) {
        const char *name = message_name(depth, i, &recording->strings, error);
        FrameInfo *frame = name ? recording_add_files(recording, name, NULL, error) : NULL;
        if (!frame)
            return false;
        frame->depth = image_in_message(depth, i, name);
        if (color)
            frame->color = (EncodedImage){.name = color->name, .location = recording->reader};
        frame->locate = locate;
        frame_use_capture(frame, open);
    }
    return true;
}

static bool read_stamp(void *depth, size_t index, Error *error)
{
    return stamp_read(depth, index, &(Moment){0}, error) || error->kind == ERROR_INPUT;
}

/* A damaged frame has no stamp, so its time is estimated from when it was recorded. */
static bool read_times(Recording *recording, Stream *depth, Error *error)
{
    if (!parallel_each(depth->count, depth->container->threads, read_stamp, depth, error))
        return false;
    const Message *known = &depth->messages[depth->facts.index];
    for (size_t i = 0; i < depth->count; i++) {
        const Message *message = &depth->messages[i];
        known = message->stamp == STAMP_UNREAD ? known : message;
        recording->depths.items[i].time =
            seconds_of(known->stamp) + seconds_of(message->time - known->time);
    }
    return true;
}

static bool open_container(Recording *recording, const SourceChoices *choices, Notes *notes,
                           Error *error)
{
    const ContainerChoices *chosen = &choices->containers;
    Container *container =
        captures_open_container(&recording->captures, choices->recording, chosen->threads, error);
    if (!container)
        return false;
    recording->layout = container_format_name(container);
    if (path_is_folder(container->path) && !words_match_suffix(*container->parts, "mcap|db3"))
        notes_add(notes, NOTE_DETAIL, "%s: no images found, so %s is read", container->path,
                  *container->parts);
    Stream *depth, *color;
    if (!choose_depth(container, chosen->depth_topic, &depth, notes, error) ||
        !choose_color(depth, chosen->color_topic, &color, notes, error))
        return false;
    const OpenCapture *open =
        captures_open(&recording->captures, depth, color, chosen->given, error);
    if (!open)
        return false;
    notes_add_all(notes, &open->notes);
    if (container->cut && (size_t)choices->frames.end > depth->count) {
        recording->cut =
            pool_format(&recording->strings, error, "%s, or accept them with --frames :%zu",
                        container->cut, depth->count);
        if (!recording->cut)
            return false;
    }
    notes_add(notes, NOTE_DETAIL, "%s: %zu frame%s from %s%s%s", container->path, depth->count,
              depth->count == 1 ? "" : "s", depth->name, color ? ", with colour from " : "",
              color ? color->name : "");
    for (size_t i = 0; i < container->part_count; i++)
        if (!recording_note_file(recording, "", container->parts[i], error))
            return false;
    if (color && !open_pairing(recording, color, tolerance_of(color, choices), error))
        return false;
    if (!add_frames(recording, open, error))
        return false;
    return !source_needs_times(choices) || container->lacks_clock ||
           read_times(recording, depth, error);
}

const SourceKind container_source = {
    .accepts = accepts, .open = open_container, .find_poses = poses_find_in_container};
