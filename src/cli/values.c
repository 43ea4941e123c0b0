#include "cli/values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "text/number.h"
#include "text/words.h"

enum { PARTS_MAX = 14 }; /* OpenCV's longest list of distortion coefficients */

typedef struct {
    char text[1024];
    char *parts[PARTS_MAX];
    size_t count; /* 0 if the value is too long or has too many parts */
} Parts;

static void *field_of(const Option *option, Command *command)
{
    return (char *)command + option->field;
}

static bool fail_value(const Option *option, const char *value, const char *expected, Error *error)
{
    return fail_usage(error, "--%s: '%.200s' is not %s", option->name, value, expected);
}

static void split(Parts *parts, const char *value, const char *separators)
{
    char *rest = parts->text;
    parts->count = 0;
    if (snprintf(parts->text, sizeof parts->text, "%s", value) >= (int)sizeof parts->text)
        return;
    while (rest && parts->count < PARTS_MAX)
        parts->parts[parts->count++] = strsep(&rest, separators);
    if (rest)
        parts->count = 0;
}

/* Commas separate the parts, or spaces if there is no comma. */
static void split_list(Parts *parts, const char *value)
{
    split(parts, value, strchr(value, ',') ? "," : " ");
}

/* Returns the count, or 0 if any part is not a number within the range of a float. */
static size_t split_numbers(const char *value, double numbers[PARTS_MAX])
{
    Parts parts;
    split_list(&parts, value);
    for (size_t i = 0; i < parts.count; i++)
        if (!number_parse(parts.parts[i], &numbers[i]) || !isfinite((float)numbers[i]))
            return 0;
    return parts.count;
}

bool option_read(const Option *option, const char *value, Command *command, Error *error)
{
    if (option->given)
        *(bool *)((char *)command + option->given) = true;
    return option->read(option, value, command, error);
}

bool read_flag(const Option *option, const char *value, Command *command, Error *error)
{
    (void)value, (void)error;
    *(bool *)field_of(option, command) = true;
    return true;
}

bool read_action(const Option *option, const char *value, Command *command, Error *error)
{
    (void)value, (void)error;
    command->action = (Action)option->implied;
    return true;
}

bool read_path(const Option *option, const char *value, Command *command, Error *error)
{
    *(const char **)field_of(option, command) = value;
    return *value || fail_usage(error, "--%s: the name is empty; give one", option->name);
}

bool read_topic(const Option *option, const char *value, Command *command, Error *error)
{
    Topics *topics = field_of(option, command);
    if (topics->count == RIG_CAMERAS_MAX)
        return fail_usage(error, "--%s: a rig has at most %d cameras; name fewer", option->name,
                          RIG_CAMERAS_MAX);
    topics->names[topics->count++] = value;
    return *value || fail_usage(error, "--%s: the name is empty; give one", option->name);
}

static bool read_bounded(const Option *option, const char *value, bool whole, double *number,
                         Error *error)
{
    *number = option->implied;
    if (!value)
        return true;
    if (number_parse(value, number) && *number >= option->min && *number <= option->max &&
        (!whole || *number == floor(*number)))
        return true;
    return fail_usage(error, "--%s: '%.200s' is not a %snumber from %.10g to %.10g", option->name,
                      value, whole ? "whole " : "", option->min, option->max);
}

bool read_number(const Option *option, const char *value, Command *command, Error *error)
{
    return read_bounded(option, value, false, field_of(option, command), error);
}

bool read_integer(const Option *option, const char *value, Command *command, Error *error)
{
    double number;
    if (!read_bounded(option, value, true, &number, error))
        return false;
    *(int *)field_of(option, command) = (int)number;
    return true;
}

bool read_choice(const Option *option, const char *value, Command *command, Error *error)
{
    int choice = words_index(value, option->argument);
    if (choice < 0)
        return fail_value(option, value, option->argument, error);
    *(int *)field_of(option, command) = (int)option->implied + choice;
    return true;
}

bool read_switch(const Option *option, const char *value, Command *command, Error *error)
{
    int choice = words_index(value, option->argument);
    *(bool *)field_of(option, command) = choice == 1;
    return choice >= 0 || fail_value(option, value, option->argument, error);
}

bool read_format(const Option *option, const char *value, Command *command, Error *error)
{
    int choice = words_index(value, option->argument);
    if (choice < 0)
        return fail_value(option, value, option->argument, error);
    *(const CloudFormat **)field_of(option, command) = cloud_formats[choice];
    return true;
}

/* The value is NAME, or NAME:NEAR,FAR. */
bool read_encoding(const Option *option, const char *value, Command *command, Error *error)
{
    const double least = 1e-6, most = 1e12; /* metres, which keeps the kernels' floats finite */
    const char *colon = strchr(value, ':');
    EncodingName name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(value, ":"), value);
    int choice = words_index(name.text, option->argument);
    if (choice < 0)
        return fail_value(option, value, option->argument, error);
    DepthEncoding encoding = (DepthEncoding)(ENCODING_LINEAR + choice);
    ClipPlanes *planes = &command->settings.load.cameras.planes;
    *(DepthEncoding *)field_of(option, command) = encoding;
    *planes = (ClipPlanes){0};
    bool is_buffer = encoding == ENCODING_OPENGL;
    if (!colon && !is_buffer)
        return true;
    if (!encoding_takes_planes(encoding))
        return fail_usage(error, "--%s: %s takes no numbers; leave them out", option->name,
                          name.text);
    double metres[PARTS_MAX];
    if (!colon || split_numbers(colon + 1, metres) != 2 || metres[0] < (is_buffer ? least : 0) ||
        metres[1] - metres[0] < least || metres[1] > most)
        return fail_usage(error, "--%s: '%.200s' is not %s:%s", option->name, value, name.text,
                          is_buffer
                              ? "NEAR,FAR, the clip planes in metres, with 0 < NEAR < FAR"
                              : "MIN,MAX, the metres of black and white, with 0 <= MIN < MAX");
    *planes = (ClipPlanes){metres[0], metres[1]};
    return true;
}

bool read_focal(const Option *option, const char *value, Command *command, Error *error)
{
    CameraFlags *flags = field_of(option, command);
    char *unit;
    double degrees = strtod(value, &unit);
    flags->focal = flags->field_of_view = 0;
    if (!words_match(unit + strspn(unit, " "), "deg|degrees|\xC2\xB0"))
        return read_bounded(option, value, false, &flags->focal, error) ||
               error_append(error, ", or an angle such as 90deg");
    flags->field_of_view = degrees * M_PI / 180;
    return (degrees >= 0.01 && degrees <= 179) ||
           fail_value(option, value, "an angle from 0.01 to 179 degrees", error);
}

bool read_seed(const Option *option, const char *value, Command *command, Error *error)
{
    return number_parse_integer(value, 0, LONG_MAX, field_of(option, command)) ||
           fail_value(option, value, "a whole number from 0 to 2^63 - 1", error);
}

bool read_intrinsics(const Option *option, const char *value, Command *command, Error *error)
{
    CameraFlags *flags = field_of(option, command);
    double k[PARTS_MAX];
    if (split_numbers(value, k) != 4 || k[0] < FOCAL_OPTION_MIN || fabs(k[1]) < FOCAL_OPTION_MIN)
        return fail_value(option, value, "four numbers FX,FY,CX,CY in pixels, with FX above 0",
                          error);
    memcpy(flags->intrinsics, k, sizeof flags->intrinsics);
    flags->has_intrinsics = true;
    return true;
}

bool read_distortion(const Option *option, const char *value, Command *command, Error *error)
{
    CameraFlags *flags = field_of(option, command);
    double k[PARTS_MAX];
    size_t count = split_numbers(value, k);
    flags->has_lens = true;
    return (count > 0 && lens_from_coefficients(k, count, &flags->lens)) ||
           fail_value(option, value, "4, 5 or 8 numbers K1,K2,P1,P2[,K3[,K4,K5,K6]]", error);
}

/* Twelve numbers go into `transform`. Any other value names a file, which is loaded later. */
static bool read_file_or_numbers(const Option *option, const char *value, Command *command,
                                 Transform *transform, Error *error)
{
    double numbers[PARTS_MAX];
    size_t count = split_numbers(value, numbers);
    if ((!strchr(value, ',') && count != 12) || path_exists(value))
        return read_path(option, value, command, error);
    *(const char **)field_of(option, command) = NULL;
    if (count != 12)
        return fail_value(option, value, "a file, or twelve numbers R11,..,R33,TX,TY,TZ", error);
    *transform = transform_from_parts(numbers, numbers + 9);
    if (transform_is_rigid(transform) && transform_determinant(transform) > 0)
        return true;
    Transform by_rows = transform_from_rows(numbers);
    fail_value(option, value, "a rotation by rows and then a translation", error);
    if (transform_is_rigid(transform))
        error_append(error, ", as it mirrors");
    else if (transform_is_rigid(&by_rows))
        error_append(error, "; it looks like a 3x4 matrix, so move its fourth column to the end");
    return false;
}

bool read_extrinsics(const Option *option, const char *value, Command *command, Error *error)
{
    Calibration *calibration = &command->settings.load.cameras.calibration;
    calibration->has_extrinsics = true;
    return read_file_or_numbers(option, value, command, &calibration->color_from_depth, error);
}

bool read_transform(const Option *option, const char *value, Command *command, Error *error)
{
    PlaceChoices *place = &command->settings.place;
    place->has_transform = true;
    return read_file_or_numbers(option, value, command, &place->transform, error);
}

bool read_mount(const Option *option, const char *value, Command *command, Error *error)
{
    PoseChoices *poses = &command->settings.source.poses;
    poses->has_mount = true;
    return read_file_or_numbers(option, value, command, &poses->mount.body_from_camera, error);
}

bool read_crop(const Option *option, const char *value, Command *command, Error *error)
{
    Bounds *box = field_of(option, command);
    Parts parts;
    split_list(&parts, value);
    for (size_t axis = 0; axis < 3; axis++) {
        double least, most;
        if (parts.count != 6 || !number_parse_any(parts.parts[2 * axis], &least) ||
            !number_parse_any(parts.parts[2 * axis + 1], &most))
            return fail_value(option, value, "six numbers XMIN,XMAX,YMIN,YMAX,ZMIN,ZMAX", error);
        if (!(least <= most))
            return fail_usage(error, "--%s: %g to %g leaves nothing along %c; the order is %s",
                              option->name, least, most, "xyz"[axis], option -> argument);
        box->least[axis] = (float)least;
        box->most[axis] = (float)most;
    }
    return true;
}

/* The ids add up if the option is given more than once. */
bool read_ids(const Option *option, const char *value, Command *command, Error *error)
{
    const char *rest = value;
    do {
        char number[32];
        size_t length = strcspn(rest, ",");
        long id;
        snprintf(number, sizeof number, "%.*s", (int)length, rest);
        if (length >= sizeof number || !number_parse_integer(number, 0, ID_MAX, &id) ||
            !ids_add(field_of(option, command), (uint32_t)id))
            return fail_usage(
                error,
                "--%s: '%.200s' is not up to %d whole numbers from 0 to %d, with commas between",
                option->name, value, IDS_MAX, ID_MAX);
        rest += length;
    } while (*rest++);
    return true;
}

static bool split_color(const char *value, uint8_t color[3])
{
    double levels[PARTS_MAX];
    if (split_numbers(value, levels) != 3)
        return false;
    for (int i = 0; i < 3; i++) {
        if (!number_is_integer(levels[i], 0, UINT8_MAX))
            return false;
        color[i] = (uint8_t)levels[i];
    }
    return true;
}

bool read_uncolored(const Option *option, const char *value, Command *command, Error *error)
{
    Processing *processing = field_of(option, command);
    processing->drop_uncolored = strcasecmp(value, "drop") == 0;
    return processing->drop_uncolored || split_color(value, processing->uncolored) ||
           fail_value(option, value, "drop, or R,G,B from 0 to 255", error);
}

bool read_preview_angle(const Option *option, const char *value, Command *command, Error *error)
{
    PreviewChoices *picture = field_of(option, command);
    double degrees[PARTS_MAX];
    picture->is_plan = strcasecmp(value, "top") == 0;
    if (picture->is_plan)
        return true;
    if (split_numbers(value, degrees) != 2)
        return fail_value(option, value, "two numbers YAW,PITCH in degrees, or top", error);
    picture->yaw = degrees[0];
    picture->pitch = degrees[1];
    return true;
}

bool read_preview_size(const Option *option, const char *value, Command *command, Error *error)
{
    PreviewChoices *picture = field_of(option, command);
    long width, height;
    Parts parts;
    split(&parts, value, "xX,");
    if (parts.count != 2 ||
        !number_parse_integer(parts.parts[0], PREVIEW_SIDE_MIN, PREVIEW_SIDE_MAX, &width) ||
        !number_parse_integer(parts.parts[1], PREVIEW_SIDE_MIN, PREVIEW_SIDE_MAX, &height))
        return fail_usage(error, "--%s: '%.200s' is not WxH, each from %d to %d pixels",
                          option->name, value, PREVIEW_SIDE_MIN, PREVIEW_SIDE_MAX);
    picture->width = (int)width;
    picture->height = (int)height;
    return true;
}

bool read_preview_background(const Option *option, const char *value, Command *command,
                             Error *error)
{
    PreviewChoices *picture = field_of(option, command);
    picture->is_clear = strcasecmp(value, "none") == 0;
    return picture->is_clear || split_color(value, picture->background) ||
           fail_value(option, value, "none, or R,G,B from 0 to 255", error);
}

bool read_frames(const Option *option, const char *value, Command *command, Error *error)
{
    FrameSelection *frames = field_of(option, command);
    long numbers[] = {0, LONG_MAX, 1};
    Parts parts;
    split(&parts, value, ":");
    bool ok = parts.count == 2 || parts.count == 3;
    for (size_t i = 0; ok && i < parts.count; i++)
        ok = !*parts.parts[i] || number_parse_integer(parts.parts[i], i > 0, LONG_MAX, &numbers[i]);
    frames->first = numbers[0];
    frames->end = numbers[1];
    frames->step = numbers[2];
    return (ok && frames->first < frames->end) ||
           fail_value(option, value, "FIRST:END[:STEP], counted from 0, with END above FIRST",
                      error);
}

bool read_shard(const Option *option, const char *value, Command *command, Error *error)
{
    FrameSelection *frames = field_of(option, command);
    Parts parts;
    split(&parts, value, "/");
    return (parts.count == 2 &&
            number_parse_integer(parts.parts[1], 1, INT_MAX, &frames->shard_count) &&
            number_parse_integer(parts.parts[0], 0, frames->shard_count - 1, &frames->shard)) ||
           fail_value(option, value, "K/N with K from 0 to N - 1", error);
}

bool read_device(const Option *option, const char *value, Command *command, Error *error)
{
    static const int kinds[] = {DEVICE_AUTO, DEVICE_GPU, DEVICE_CPU};
    int choice = words_index(value, option->argument);
    long index;
    if (choice >= 0 && choice < (int)COUNT_OF(kinds))
        index = kinds[choice];
    else if (!number_parse_integer(value, 0, INT_MAX, &index))
        return fail_value(option, value, "auto, gpu, cpu or a number from --list-devices", error);
    *(int *)field_of(option, command) = (int)index;
    return true;
}
