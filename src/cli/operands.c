#include "cli/operands.h"

#include <string.h>

#include "cloud/inspect.h"
#include "discover/named_inputs.h"
#include "source/source.h"
#include "text/number.h"
#include "text/roles.h"

/* The suffix is tested first, so that thousands of images need not be opened. */
static bool is_recording(const char *path)
{
    return (!name_has_role(path, AS_SUFFIX, NAMED_IMAGE) || path_is_folder(path)) &&
           source_is_recording(path);
}

/* An operand that does not exist is most often an option's value, or an output without its -o. */
static bool check_exists(char **operands, int at, int count, Error *error)
{
    const char *path = operands[at];
    const CloudFormat *format = format_of_path(path);
    double number;
    /* An image in a container is named FILE#STREAM/NUMBER, and is checked when it is read. */
    if (count == 1 || path_is_stdio(path) || path_is_listed(path) ||
        (count == 2 && strchr(path, '#')))
        return true;
    if (number_parse(path, &number))
        return fail_usage(
            error,
            "%s: no such file; an optional value needs =, as in --smooth=3 or --texture=2048",
            path);
    if (at > 0 && at == count - 1 &&
        (is_recording(*operands) || (format && !format->is_also_image) || !*path_suffix(path)))
        return fail_usage(error, "%s: no such file or folder; put -o before the output", path);
    return count == 2 || fail(error, "%s: no such file or folder; check the path", path);
}

/* A mesh of any format counts, so that the reader can say which it takes. */
static bool is_saved_cloud(const char *path)
{
    CloudFile cloud;
    const CloudFormat *format = format_of_path(path);
    if (name_has_role(path, AS_SUFFIX, NAMED_IMAGE) || path_is_folder(path))
        return false;
    return format ? !format->is_also_image
                  : cloud_inspect(path, &cloud) && cloud.style.format == &ply_format;
}

/* Among many images, a cloud is a stray that a pattern such as * has matched. */
static bool read_saved(Command *command, char **operands, int count, Error *error)
{
    int leading = 0;
    while (leading < count && is_saved_cloud(operands[leading]))
        leading++;
    if (leading == count) {
        command->saved = operands;
        command->saved_count = (size_t)count;
    }
    return command->saved || count != 2 || (!leading && !is_saved_cloud(operands[1])) ||
           fail_usage(error,
                      "%s is a saved cloud, and %s is not; name either clouds or frames, and the "
                      "output after -o",
                      operands[!leading], operands[leading]);
}

static void read_images(SourceChoices *source, char **images, int count)
{
    InputOrder order = count == 1 ? ORDER_DEPTH_FIRST : ORDER_BOTH_DEPTH;
    if (count == 2)
        order = order_of_files(images[0], images[1], source);
    if (order == ORDER_BOTH_DEPTH) {
        source->images = images;
        return;
    }
    source->depth = images[order == ORDER_COLOR_FIRST];
    source->color = images[order != ORDER_COLOR_FIRST];
}

static void read_recordings(SourceChoices *source, char **paths, int count)
{
    InputOrder order = count == 1 ? ORDER_DEPTH_FIRST : ORDER_BOTH_DEPTH;
    if (count == 2 && path_is_folder(paths[0]) && path_is_folder(paths[1]))
        order = order_of_folders(paths[0], paths[1], source);
    if (order == ORDER_BOTH_DEPTH) {
        source->roots = paths;
        return;
    }
    source->recording = paths[order == ORDER_COLOR_FIRST];
    source->color_folder = paths[order != ORDER_COLOR_FIRST];
}

/* Takes a video from either end of the operands, if the others are a folder or several images. */
static void take_video(SourceChoices *source, char ***operands, int *count)
{
    char **all = *operands, **last = all + *count - 1;
    bool is_first = video_is_file(*all), is_last = video_is_file(*last);
    char *other = is_first ? *last : *all;
    if (is_first == is_last || (*count == 2 ? !path_is_folder(other) : is_recording(other)))
        return;
    source->color_video = is_first ? *all : *last;
    if (is_first)
        ++*operands;
    else
        *last = NULL;
    --*count;
}

bool operands_read(Command *command, char **operands, Error *error)
{
    SourceChoices *source = &command->settings.source;
    int count = 0;
    while (operands[count])
        count++;
    source->descends |= source->is_rig;
    if (source->list && source->descends)
        return fail_usage(error, "%s finds the frames that --list names; choose one",
                          source->is_rig ? "--rig" : "--recursive");
    for (int i = 0; i < count; i++)
        if (!source->descends && !check_exists(operands, i, count, error))
            return false;
    if (source->list)
        return count == 0 ||
               fail_usage(error, "%s: --list names the frames; leave this out", operands[0]);
    if (count == 0)
        return fail_usage(error, "no input; try rgbd2ply DEPTH [COLOR] -o cloud.ply, or --help");
    if (!source->descends && !read_saved(command, operands, count, error))
        return false;
    if (command->saved)
        return true;
    if (!named_inputs_check(operands, count, error))
        return false;
    if (source->descends) {
        source->roots = operands;
        return true;
    }
    take_video(source, &operands, &count);
    bool are_recordings = is_recording(*operands);
    for (int i = 1; i < count; i++)
        if (is_recording(operands[i]) != are_recordings)
            return fail_usage(error,
                              "%s is a recording, and %s is not; name either images or recordings, "
                              "and the output after -o",
                              operands[are_recordings ? 0 : i], operands[are_recordings ? i : 0]);
    if (are_recordings)
        read_recordings(source, operands, count);
    else
        read_images(source, operands, count);
    return !source->color_video || !source->color ||
           fail_usage(error, "%s and %s are both colour; leave one out", source->color,
                      source->color_video);
}

/* Returns the operand that equals `path`, or NULL. Unlike `path`, it outlives the source. */
static const char *operand_named(char *const *operands, const char *path)
{
    while (*operands && !(path && strcmp(*operands, path) == 0))
        operands++;
    return *operands;
}

bool operands_reduce_to_frame(Command *command, Error *error)
{
    SourceChoices *choices = &command->settings.source;
    const SourceChoices plain = {.images = choices->images,
                                 .max_time_diff = choices->max_time_diff,
                                 .depth_may_be_picture = choices->depth_may_be_picture,
                                 /* The run itself will check that cameras are stated. */
                                 .camera_given = true,
                                 .containers.given.color_camera = true,
                                 .frames = choices->frames};
    Source source;
    FrameInfo *frame = NULL;
    bool ok = source_open(&source, &plain, &command->notes, error);
    if (ok && (source.total != 1 || source_next(&source, NULL, &frame, error) != NEXT_FRAME))
        ok = fail(error,
                  "%s and the others: %zu depth images give a cloud each; name a folder with -o, "
                  "or add --merge",
                  *choices->images, source.total);
    if (ok) {
        choices->depth = operand_named(plain.images, frame->depth.path);
        choices->color = operand_named(plain.images, frame->color.path);
        choices->images = NULL;
        choices->frames = ALL_FRAMES;
    }
    source_close(&source);
    return ok;
}
