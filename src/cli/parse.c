#include "cli/parse.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/conflicts.h"
#include "cli/derive.h"
#include "cli/operands.h"
#include "cli/option_files.h"
#include "cli/options.h"
#include "cli/suggest.h"
#include "match/join.h"

/* getopt_long returns a short option's letter, or FIRST_ROW_CODE plus a long option's row. */
enum { FIRST_ROW_CODE = 256 };

/* All other options say how frames become points, and mean nothing for a saved cloud. */
#define SAVED_OPTIONS                                                                              \
    "as-given|output|format|ascii|axes|units|view|preview|preview-angle|preview-size|"             \
    "preview-background|normals|organized|voxel|transform|crop|sample|seed|faces|texture|info|"    \
    "merge|jobs|device|keep-warm|json|quiet|verbose"

/* At a finer scale than this, 8 bits would not reach half a metre. */
#define BYTE_SCALE_MAX 500

static Settings default_settings(void)
{
    return (Settings){.source = {.max_time_diff = MAX_TIME_DIFF_DEFAULT, .frames = ALL_FRAMES},
                      .processing = {.max_depth = INFINITY,
                                     .mask_min = 1,
                                     .stride = 1,
                                     .uncolored = {128, 128, 128}},
                      .output = {.picture = {.width = PREVIEW_WIDTH,
                                             .height = PREVIEW_HEIGHT,
                                             .background = {255, 255, 255}},
                                 .fusion.min_triangles = -1}};
}

static int code_of(const Option *option)
{
    return FIRST_ROW_CODE + (int)(option - options);
}

static const Option *option_with_code(int code)
{
    for (const Option *option = options; option < options + option_count; option++)
        if (code_of(option) == code || (code && option->letter == code))
            return option;
    return NULL;
}

/* `word` is the argument that getopt_long was reading. */
static bool fail_option(int code, const char *word, Error *error)
{
    const Option *option = option_with_code(optopt);
    if (option && code == ':')
        return fail_usage(error, "--%s needs a value: %s", option->name, option->argument);
    if (option)
        return fail_usage(error, "--%s takes no value", option->name);
    char name[80];
    if (optopt && word[1] != optopt) /* it follows other letters, as in -qx */
        snprintf(name, sizeof name, "-%c", optopt);
    else
        snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    Phrase meant = suggest_options(name + strspn(name, "-"));
    return fail_usage(
        error, "%s: no such option; %s%s%ssee --help%s", name, *meant.text ? "did you mean " : "",
        meant.text, *meant.text ? "? If not, " : "", optopt ? ", or put -- before file names" : "");
}

/* getopt_long passes over operands, and stays on a word until it has read all of its letters. */
static const char *next_option_word(char **argv)
{
    char **word = argv + optind;
    while (*word && !((*word)[0] == '-' && (*word)[1]))
        word++;
    return *word;
}

static bool read_options(Command *command, int argc, char **argv, Error *error)
{
    struct option longs[OPTIONS_MAX] = {0}, *next = longs;
    char letters[OPTIONS_MAX] = ":", *end = letters + 1;
    for (const Option *option = options; option < options + option_count; option++) {
        int takes = option_value_is_optional(option) ? optional_argument : option->argument != NULL;
        *next++ = (struct option){.name = option->name, .has_arg = takes, .val = code_of(option)};
        if (option->letter)
            end += sprintf(end, "%c%s", option->letter, takes ? ":" : "");
    }
    for (;;) {
        const char *word = next_option_word(argv);
        int code = getopt_long(argc, argv, letters, longs, NULL);
        if (code == -1)
            return true;
        const Option *option = option_with_code(code);
        if (!option)
            return fail_option(code, word, error);
        if (!option_read(option, option->argument ? optarg : NULL, command, error))
            return false;
        if (!command->frames_option && !words_match(option->name, SAVED_OPTIONS))
            command->frames_option = option->name;
        if (words_match(option->name, "help|version"))
            return true; /* ignore the rest, so that a mistake there cannot block the help */
    }
}

/* The option wins over the variable, and an empty variable counts as none. */
static bool read_environment(Command *command, Error *error)
{
    const char *value = getenv("RGBD2PLY_KEEP_WARM");
    if (command->keep_warm >= 0 || !value || !*value)
        return true;
    const Option *option = options;
    while (option->field != offsetof(Command, keep_warm))
        option++;
    return option_read(option, value, command, error) ||
           error_prefix(error, "RGBD2PLY_KEEP_WARM, which stands for ");
}

/* True unless standard input is a character device, such as a terminal or /dev/null. */
static bool has_piped_input(void)
{
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 && !S_ISCHR(status.st_mode);
}

/* With --view and no operand, a PLY may come on standard input. */
static bool read_input(Command *command, char **operands, Error *error)
{
    static char dash[] = "-", *const standard_input[] = {dash};
    if (!*operands && command->settings.output.view && !command->frames_option &&
        has_piped_input()) {
        command->saved = standard_input;
        command->saved_count = 1;
    } else if (!operands_read(command, operands, error)) {
        return false;
    }
    return !command->saved || !command->frames_option ||
           fail_usage(error,
                      "%s: --%s is for depth frames, and this is a saved cloud; leave it out, or "
                      "name the recording",
                      *command->saved, command->frames_option);
}

bool command_parse(Command *command, int argc, char **argv, Error *error)
{
    *command = (Command){
        .settings = default_settings(), .arguments = argv, .device = DEVICE_AUTO, .keep_warm = -1};
    if (!read_options(command, argc, argv, error))
        return false;
    bool has_input =
        optind < argc || command->settings.source.list || command->settings.output.view;
    if (command->action == ACTION_CONVERT && command->keep_warm == 0 && !has_input)
        command->action = ACTION_END_KEEP_WARM;
    if (command->action != ACTION_CONVERT)
        return true;
    const char *conflict = conflicts_find_in_encoding(command);
    if (conflict)
        return fail_usage(error, "%s", conflict);
    double scale = command->settings.load.cameras.depth_scale;
    command->settings.source.depth_may_be_picture =
        (scale > 0 && scale <= BYTE_SCALE_MAX) || encoding_is_packed(command->encoding);
    return read_environment(command, error) && read_input(command, argv + optind, error) &&
           command_derive(command, error) && option_files_load(command, error);
}

void command_free(Command *command)
{
    cube_free(&command->settings.processing.lut);
}
