#include "recording/captures.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/path.h"
#include "container/cache.h"
#include "container/open.h"
#include "container/pictures.h"
#include "container/realsense.h"
#include "text/number.h"

static Container *open_container(Captures *captures, const char *path, int threads, Error *error)
{
    uint64_t version = 0;
    (void)path_hash_version(path, &version); /* if it is gone, opening it says so */
    for (OpenContainer *open = captures->containers; open; open = open->next) {
        if (open->version == version && strcmp(open->container.path, path) == 0) {
            open->is_in_use = true;
            return &open->container;
        }
    }
    OpenContainer *open = malloc(sizeof *open);
    if (!open) {
        (void)fail_memory(error);
        return NULL;
    }
    if (!container_open(&open->container, path, threads, error)) {
        container_close(&open->container);
        free(open);
        return NULL;
    }
    realsense_link_clocks(&open->container);
    open->version = version;
    open->is_in_use = true;
    open->next = captures->containers;
    captures->containers = open;
    return &open->container;
}

Container *captures_open_container(Captures *captures, const char *path, int threads, Error *error)
{
    Container *container = open_container(captures, path, threads, error);
    if (container && captures->last_used && captures->last_used != container)
        cache_trim(captures->last_used); /* a list may visit many, so only one keeps its chunks */
    captures->last_used = container ? container : captures->last_used;
    return container;
}

OpenCapture *captures_open(Captures *captures, const Stream *depth, const Stream *color,
                           GivenParts given, Error *error)
{
    for (OpenCapture *open = captures->captures; open; open = open->next)
        if (open->capture.depth == depth && open->capture.color == color)
            return open;
    OpenCapture *open = calloc(1, sizeof *open);
    if (!open) {
        (void)fail_memory(error);
        return NULL;
    }
    if (!capture_open(&open->capture, depth, color, given, &open->notes, error)) {
        capture_close(&open->capture);
        free(open);
        return NULL;
    }
    open->next = captures->captures;
    return captures->captures = open;
}

static void close_captures_in(Captures *captures, const Container *container)
{
    for (OpenCapture **link = &captures->captures, *open; (open = *link);) {
        if (open->capture.depth->container != container) {
            link = &open->next;
            continue;
        }
        *link = open->next;
        capture_close(&open->capture);
        free(open);
    }
}

static void close_containers(Captures *captures, bool keeps_used)
{
    for (OpenContainer **link = &captures->containers, *open; (open = *link);) {
        if (keeps_used && open->is_in_use) {
            open->is_in_use = false;
            link = &open->next;
            continue;
        }
        *link = open->next;
        captures->last_used = captures->last_used == &open->container ? NULL : captures->last_used;
        close_captures_in(captures, &open->container);
        container_close(&open->container);
        free(open);
    }
}

void captures_close_unused(Captures *captures)
{
    close_containers(captures, true);
}

void captures_free(Captures *captures)
{
    close_containers(captures, false);
}

_Static_assert(IMAGES_MAX <= 1000000, "names must keep six digits, to sort in order");

const char *message_name(const Stream *stream, size_t index, StringPool *strings, Error *error)
{
    return pool_format(strings, error, "%s#%s/%06zu", stream->container->path, stream->name, index);
}

static bool decode_message(const EncodedImage *encoded, DecoderScratch *scratch, Image *image,
                           Error *error)
{
    return picture_decode(encoded->location, encoded->index, scratch, encoded->name, image, error);
}

static bool read_message_checksum(const EncodedImage *encoded, uint32_t *checksum)
{
    return picture_read_checksum(encoded->location, encoded->index, checksum);
}

static bool sample_stream(const EncodedImage *encoded, SeriesSample *sample, Error *error)
{
    (void)error;
    const Stream *stream = encoded->location;
    for (size_t i = 0; i < stream->count; i++)
        if (series_sample_wants(sample, i, stream->count))
            sample->images[sample->count++] = image_in_message(stream, i, encoded->name);
    return true;
}

EncodedImage image_in_message(const Stream *stream, size_t index, const char *name)
{
    const Container *container = stream->container;
    const char *path = container->parts[container->chunks[stream->messages[index].chunk].part];
    return (EncodedImage){.name = name,
                          .path = path,
                          .decode = decode_message,
                          .read_checksum = read_message_checksum,
                          .sample_series = sample_stream,
                          .location = stream,
                          .index = index};
}

static bool read_calibration(const FrameInfo *frame, Calibration *calibration, Error *error)
{
    const OpenCapture *open = frame->camera.location;
    return capture_calibration(&open->capture, frame->depth.index, calibration, error);
}

void frame_use_capture(FrameInfo *frame, const OpenCapture *capture)
{
    frame->camera.read = read_calibration;
    frame->camera.location = capture;
}

bool frame_read_time(FrameInfo *frame, Moment *moment, Error *error)
{
    const Stream *depth = frame->depth.location;
    if (!stamp_read(depth, frame->depth.index, moment, error))
        return error->kind == ERROR_INPUT ? error_prefix(error, "%s: ", frame->depth.name) : false;
    frame->time = seconds_of(moment->stamp);
    frame->has_time = !depth->container->lacks_clock;
    return true;
}

static bool locate_listed(FrameInfo *frame, Notes *notes, Error *error)
{
    const OpenCapture *open = frame->camera.location;
    notes_add_all(notes, &open->notes);
    return frame_read_time(frame, &(Moment){0}, error);
}

/* The '#' that follows a container's path, or NULL. NULL too if a file has the whole name. */
static const char *find_mark(const char *name, Path *path)
{
    const char *mark = name ? strchr(name, '#') : NULL;
    for (mark = mark && !path_exists(name) ? mark : NULL; mark; mark = strchr(mark + 1, '#')) {
        snprintf(path->text, sizeof path->text, "%.*s", (int)(mark - name), name);
        if (container_is_file(path->text) || container_is_in_folder(path->text))
            break;
    }
    return mark;
}

/*
 * Sets `*stream` if the image's name is a message's. The container of `other`, which may be NULL,
 * is reused even if its file has grown since, so that a frame's two images come from one index.
 */
static bool resolve_image(Captures *captures, EncodedImage *image, const Stream *other, int threads,
                          Stream **stream, Error *error)
{
    Path path;
    const char *mark = find_mark(image->name, &path);
    if (!mark)
        return true;
    Container *container = other && strcmp(other->container->path, path.text) == 0
                               ? other->container
                               : captures_open_container(captures, path.text, threads, error);
    if (!container)
        return false;
    const char *slash = strrchr(mark, '/');
    size_t length = slash ? (size_t)(slash - mark - 1) : 0;
    long index;
    *stream =
        container_find(container, view_text((ByteView){(const uint8_t *)mark + 1, length}).text);
    if (!slash || !*stream || !stream_holds_images(*stream) ||
        !number_parse_integer(slash + 1, 0, (long)(*stream)->count - 1, &index))
        return fail(error,
                    "%s: no such image in it; expected FILE#STREAM/NUMBER, as --dry-run prints",
                    image->name);
    *image = image_in_message(*stream, (size_t)index, image->name);
    return pictures_probe(*stream, error) &&
           (!(*stream)->facts.problem || fail(error, "%s", (*stream)->facts.problem));
}

bool captures_resolve(Captures *captures, FrameInfo *frame, const ContainerChoices *choices,
                      double *time, Error *error)
{
    Stream *depth = NULL, *color = NULL;
    if (!resolve_image(captures, &frame->depth, NULL, choices->threads, &depth, error) ||
        (!frame->color.video &&
         !resolve_image(captures, &frame->color, depth, choices->threads, &color, error)))
        return false;
    if (!depth)
        return true;
    color = color && color->container == depth->container ? color : NULL;
    const OpenCapture *open = captures_open(captures, depth, color, choices->given, error);
    if (!open)
        return false;
    frame_use_capture(frame, open);
    frame->locate = locate_listed;
    if (!time)
        return true;
    if (!frame_read_time(frame, &(Moment){0}, error))
        return false;
    if (frame->has_time)
        *time = frame->time;
    return true;
}
