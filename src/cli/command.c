#include "cli/command.h"

#include <getopt.h>
#include <math.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "cli/options.h"
#include "recording/pairing.h"

/* getopt_long returns an option's letter, or this plus its row. */
enum { FIRST_ROW_CODE = 256, OPTIONS_MAX = 96 };

static int usable_cores(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : JOBS_MAX;
    return count < JOBS_MAX ? count : JOBS_MAX;
}

static Settings default_settings(void)
{
    return (Settings){.plan = {.max_time_diff = MAX_TIME_DIFF_DEFAULT,
                               .end = LONG_MAX,
                               .step = 1,
                               .shard_count = 1},
                      .processing = {.max_depth = INFINITY,
                                     .mask_min = 1,
                                     .stride = 1,
                                     .uncolored = {128, 128, 128}},
                      .jobs = usable_cores(),
                      .device = DEVICE_AUTO};
}

static int code_of(const Option *option)
{
    return option->letter ? option->letter : FIRST_ROW_CODE + (int)(option - options);
}

static const Option *option_with_code(int code)
{
    for (const Option *option = options; option < options + option_count; option++)
        if (option->name && code_of(option) == code)
            return option;
    return NULL;
}

static bool fail_option(int code, const char *word, Error *error)
{
    const Option *option = option_with_code(optopt);
    if (option && code == ':')
        return fail_usage(error, "--%s needs a value: %s", option->name, option->argument);
    if (option)
        return fail_usage(error, "--%s takes no value", option->name);
    if (optopt)
        return fail_usage(error, "-%c: no such option; see --help, or put -- before file names",
                          optopt);
    return fail_usage(error, "%.200s: no such option, or short for several; see --help", word);
}

static bool read_options(Command *command, int argc, char **argv, Error *error)
{
    struct option longs[OPTIONS_MAX] = {0}, *next = longs;
    char letters[OPTIONS_MAX] = ":", *end = letters + 1;
    for (const Option *option = options; option < options + option_count; option++) {
        int takes = option_value_is_optional(option) ? optional_argument : option->argument != NULL;
        if (option->name)
            *next++ = (struct option){option->name, takes, NULL, code_of(option)};
        if (option->letter)
            end += sprintf(end, "%c%s", option->letter, takes ? ":" : "");
    }
    for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        const Option *option = option_with_code(code);
        if (!option)
            return fail_option(code, argv[optind - 1], error);
        if (!option->read(option, option->argument ? optarg : NULL, command, error))
            return false;
    }
    return true;
}

static bool read_operands(PlanChoices *plan, int count, char **operands, Error *error)
{
    double number;
    for (int i = 0; i < count; i++)
        if (count > 1 && number_parse(operands[i], &number) && !path_exists(operands[i]))
            return fail_usage(error,
                              "%s: no such file; an optional value needs =, as in --smooth=%s",
                              operands[i], operands[i]);
    if (plan->list)
        return count == 0 ||
               fail_usage(error, "%s: --list names the frames; leave this out", operands[0]);
    if (count == 0)
        return fail_usage(error, "no input; try rgbd2ply DEPTH [COLOR] -o cloud.ply, or --help");
    bool is_folder = !path_is_standard(operands[0]) && path_is_folder(operands[0]);
    if (count > (is_folder ? 1 : 2))
        return fail_usage(error,
                          "%s: one argument too many; give DEPTH [COLOR] or one folder, and "
                          "the output after -o",
                          operands[is_folder ? 1 : 2]);
    plan->folder = is_folder ? operands[0] : NULL;
    plan->depth = is_folder ? NULL : operands[0];
    plan->color = count == 2 ? operands[1] : NULL;
    if (plan->color && words_match_suffix(plan->color, "ply|pcd") && !path_exists(plan->color))
        return fail_usage(error,
                          "%s: the second argument is the colour image; put -o before the "
                          "output",
                          plan->color);
    return true;
}

/* The first rule that is broken, or NULL. */
static const char *conflict_in(const Command *command)
{
    const Settings *settings = &command->settings;
    const PlanChoices *plan = &settings->plan;
    const Processing *processing = &settings->processing;
    bool batch = plan_is_batch(plan), to_stdout = path_is_standard(plan->output);
    bool preview_to_stdout = path_is_standard(settings->preview);
    const struct {
        bool broken;
        const char *rule;
    } rules[] = {
        {path_is_standard(plan->depth) + path_is_standard(plan->color) +
                 path_is_standard(plan->list) + path_is_standard(plan->mask) +
                 path_is_standard(plan->poses.path) + path_is_standard(command->lut) +
                 path_is_standard(command->extrinsics) >
             1,
         "only one input can be standard input; name a file for the other"},
        {path_is_standard(plan->mask) && !plan->depth, "--mask - serves one frame; name a file"},
        {processing->min_depth > processing->max_depth,
         "--min-depth is above --max-depth; swap them"},
        {command->mask_min_given && !plan->mask, "--mask-min needs --mask"},
        {settings->style.mesh && settings->voxel > 0,
         "--voxel dissolves the grid that --mesh follows; choose one"},
        {processing->organized && (settings->style.mesh || settings->voxel > 0 || plan->merge),
         "--organized keeps one frame's grid; leave out --mesh, --voxel and --merge"},
        {(plan->poses.direction || plan->poses.opengl_axes) && !plan->merge && !plan->poses.path,
         "--pose-direction and --pose-axes need --merge or --poses"},
        {batch && settings_want_picture(settings),
         "--view and --preview show one cloud; add --merge, or name one frame"},
        {batch && to_stdout, "a recording gives many files; name a folder with -o, or add --merge"},
        {batch && plan->folder && !plan->output && !command->dry_run,
         "a recording gives many files; name a folder with -o, or add --merge"},
        {command->json + to_stdout + preview_to_stdout > 1 && !command->dry_run,
         "--json, the cloud and the preview cannot share standard output; name a file with -o"},
        {command->json && command->dry_run, "--dry-run prints a list, not JSON; choose one"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].broken)
            return rules[i].rule;
    return NULL;
}

static bool settle_output(Command *command, Error *error)
{
    Settings *settings = &command->settings;
    PlanChoices *plan = &settings->plan;
    bool batch = plan_is_batch(plan), terminal = isatty(STDOUT_FILENO);
    if (plan->output && strcmp(plan->output, "/dev/stdout") == 0)
        plan->output = "-";
    bool by_default =
        !batch && !plan->output && !settings_want_picture(settings) && !command->dry_run;
    if (by_default)
        plan->output = "-";
    const char *conflict = conflict_in(command);
    if (conflict)
        return fail_usage(error, "%s", conflict);
    if (terminal && ((path_is_standard(plan->output) && !settings->style.ascii) ||
                     path_is_standard(settings->preview)))
        return fail_usage(error, "standard output: binary data would garble this terminal; use -o "
                                 "cloud.ply, --view or a pipe");
    if (terminal && by_default)
        return fail_usage(error, "no output is named; use -o cloud.ply, or -o - for this terminal");
    if (batch && plan->output && !path_is_folder(plan->output) &&
        words_match_suffix(plan->output, "ply|pcd|npy"))
        return fail_usage(error, "%s: a recording gives many files; name a folder, or add --merge",
                          plan->output);
    if (plan->output && settings->preview && strcmp(plan->output, settings->preview) == 0)
        return fail_usage(error, "%s: the cloud and the preview need a file each", plan->output);

    CloudStyle style;
    if (!settings_style(settings, batch ? NULL : plan->output, &style, error))
        return false;
    plan->suffix = format_name(style.format);
    settings->processing.mesh = style.mesh;
    return true;
}

static bool spare_files(const Command *command, Error *error)
{
    const Settings *settings = &command->settings;
    const char *outputs[] = {settings->plan.output, settings->preview};
    const char *inputs[] = {command->camera, command->color_camera,     command->extrinsics,
                            command->lut,    settings->plan.poses.path, settings->plan.list};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        for (size_t k = 0; outputs[i] && k < COUNT_OF(inputs); k++)
            if (inputs[k] && path_is_same_file(outputs[i], inputs[k]))
                return fail(error, "%s: the output is also an input; write to another file",
                            outputs[i]);
    return true;
}

/* --camera, then --color-camera, then the single flags. */
static bool load_files(Command *command, Error *error)
{
    Settings *settings = &command->settings;
    Calibration *chosen = &settings->cameras.calibration, flags = *chosen, color = {0};
    *chosen = (Calibration){0};
    flags.encoding = command->encoding;
    flags.has_extrinsics |= command->extrinsics != NULL;
    if ((command->camera && !calibration_load(command->camera, chosen, &command->notes, error)) ||
        (command->color_camera &&
         !calibration_load_color(command->color_camera, &color, &command->notes, error)) ||
        (command->extrinsics &&
         !calibration_load_extrinsics(command->extrinsics, &flags.depth_to_color, error)))
        return false;
    calibration_overlay(chosen, &color);
    calibration_overlay(chosen, &flags);
    settings->plan.camera_given = command->camera || settings->cameras.depth.has_intrinsics;
    settings->plan.focal_given = settings->cameras.depth.focal > 0;
    return !command->lut || cube_load(command->lut, &settings->processing.lut, error);
}

bool command_parse(Command *command, int argc, char **argv, Error *error)
{
    *command = (Command){.settings = default_settings()};
    if (!read_options(command, argc, argv, error))
        return false;
    return command->action != ACTION_CONVERT ||
           (read_operands(&command->settings.plan, argc - optind, argv + optind, error) &&
            settle_output(command, error) && spare_files(command, error) &&
            load_files(command, error));
}

void command_free(Command *command)
{
    cube_free(&command->settings.processing.lut);
}
