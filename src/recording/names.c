#include "recording/names.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/path.h"

#define DIGITS "0123456789"

static const struct {
    unsigned kind;
    const char *words;
} vocabulary[] = {
    {WORD_DEPTH, "depth|depths|depthmap"},
    {WORD_COLOR, "color|colour|rgb|rgba"},
    {WORD_STRAY, "ir|infrared|thumb|thumbs|thumbnail|preview|mask|conf|confidence|label|labels|"
                 "normal|normals|vis|colormap|colorized|colourised|seg|semantic|instance"},
    {WORD_POSE, "pose|poses|traj|trajectory|odometry|groundtruth"},
    {WORD_CAMERA, "cam|camera|calib|calibration|intrinsic|intrinsics"},
    {WORD_EXTRINSICS, "extrinsic|extrinsics"},
    {WORD_FILLER, "frame|image|img"},
};

bool name_is(const char *name, const char *choices)
{
    for (size_t length; (length = strcspn(choices, "|")); choices += *choices == '|') {
        if (strncasecmp(name, choices, length) == 0 && name[length] == '\0')
            return true;
        choices += length;
    }
    return false;
}

bool name_has_suffix(const char *path, const char *choices)
{
    const char *suffix = path_suffix(path);
    return *suffix && name_is(suffix + 1, choices);
}

static bool is_letter(char c)
{
    return isalpha((unsigned char)c) || (unsigned char)c > 127;
}

/* A number may have a fraction; a word ends where a capital follows a small letter. */
static size_t token_length(const char *text)
{
    size_t length = strspn(text, DIGITS);
    if (length > 0 && text[length] == '.' && isdigit((unsigned char)text[length + 1]))
        return length + 1 + strspn(text + length + 1, DIGITS);
    if (length > 0)
        return length;
    while (is_letter(text[length]) && !(length > 0 && islower((unsigned char)text[length - 1]) &&
                                        isupper((unsigned char)text[length])))
        length++;
    return length;
}

/* Seconds since 1970 have ten digits; then come milliseconds, microseconds and nanoseconds. */
static double epoch_seconds(const char *number)
{
    size_t digits = strspn(number, DIGITS);
    bool is_epoch = digits >= 10 && digits <= 19 && digits % 3 == 1 && number[0] == '1';
    return is_epoch ? strtod(number, NULL) / pow(10, (double)digits - 10) : NAN;
}

static void read_number(Name *name, const char *number, bool is_first)
{
    bool has_fraction = strchr(number, '.') != NULL;
    name->number = has_fraction || strlen(number) > 18 ? -1 : strtol(number, NULL, 10);
    if (is_first)
        name->time = has_fraction ? strtod(number, NULL) : epoch_seconds(number);
    else if (!(name->time >= 1e9))
        name->time = NAN;
}

Name name_parse(const char *path)
{
    Name name = {.number = -1, .time = NAN};
    char stem[NAME_MAX + 1], token[NAME_MAX + 1];
    snprintf(stem, sizeof stem, "%.*s", (int)(path_suffix(path) - path_name(path)),
             path_name(path));
    char *end = name.key;
    int numbers = 0;
    for (const char *at = stem; *at;) {
        while (at[0] == '0' && isdigit((unsigned char)at[1]))
            at++;
        size_t length = token_length(at);
        for (size_t i = 0; i < length; i++)
            token[i] = (char)tolower((unsigned char)at[i]);
        token[length] = '\0';
        at += length ? length : 1;

        unsigned kind = 0;
        for (size_t i = 0; i < COUNT_OF(vocabulary); i++)
            kind |= name_is(token, vocabulary[i].words) ? vocabulary[i].kind : 0;
        name.words |= kind;
        if (isdigit((unsigned char)token[0]))
            read_number(&name, token, numbers++ == 0);
        if (length && !kind)
            end += sprintf(end, "%s%s", end == name.key ? "" : " ", token);
    }
    return name;
}
