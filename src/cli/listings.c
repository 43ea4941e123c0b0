#include "cli/listings.h"

#include <string.h>

#include "cli/messages.h"
#include "cli/options.h"
#include "source/list_format.h"
#include "text/words.h"

enum { HELP_COLUMN = 26 }; /* where each option's description starts */

/* --help shows these options, and leaves the others to the manual. */
#define COMMON_OPTIONS                                                                             \
    "output|view|preview|depth-scale|max-depth|camera|aligned|intrinsics|edge-filter|smooth|"      \
    "normals|mesh|voxel|fuse|track|info|merge|poses|frames|verbose"

static void print_option(const Option *option)
{
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
    width += printf("--%s", option->name);
    if (option->argument)
        width += printf("%s%s", option_value_is_optional(option) ? "" : " ", option->argument);
    if (width >= HELP_COLUMN - 1) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

void print_help(void)
{
    puts("Usage: rgbd2ply [OPTION]... DEPTH [COLOR]    files (one may be -), or folders\n"
         "       rgbd2ply [OPTION]... IMAGE...         of many frames, in any order\n"
         "       rgbd2ply [OPTION]... RECORDING...     folders, bags, MCAP, MKV or .sens\n"
         "Turn depth and colour images, or a saved PLY, into point clouds or a mesh.\n"
         "The output's suffix chooses its format: .ply, .pcd, .npy, .obj, .glb or .stl.\n\n"
         "  rgbd2ply depth.png color.png -o cloud.ply\n"
         "  rgbd2ply depth/*.png rgb/*.png -o clouds/    # or name their folder\n"
         "  rgbd2ply depth.png color.png | meshlab-stdin\n"
         "  rgbd2ply my-scan/ -o room.glb                # a small textured model\n");
    for (const Option *option = options; option < options + option_count; option++)
        if (words_match(option->name, COMMON_OPTIONS))
            print_option(option);
    puts("\nExit status: 0 success; 1 partial, refused or failed; 2 wrong usage.\n"
         "These are the common options. The manual has the rest: man rgbd2ply.");
}

/* In an argument such as "NAME|FILE" or "auto|gpu|INDEX", lower-case words are literal values. */
static void print_value_completion(const Option *option)
{
    printf("    --%s", option->name);
    if (option->letter)
        printf(" | -%c", option->letter);
    printf(") words='");
    const char *choices = option->argument;
    for (Word word; words_next(&choices, &word);)
        if (*word.start >= 'a' && *word.start <= 'z')
            printf("%.*s ", (int)word.length, word.start);
    for (size_t i = 0; strstr(option->argument, "NAME|") && preset_at(i); i++)
        printf("%s ", preset_at(i)->name);
    bool takes_file = words_contain(option->argument, "FILE|PATH|DIR");
    printf("'%s ;;\n", takes_file ? "" : "; compopt +o default 2>/dev/null");
}

void print_completion(void)
{
    puts("# bash completion for rgbd2ply\n_rgbd2ply() {\n    local words=\n    case $3 in");
    for (const Option *option = options; option < options + option_count; option++)
        if (option->argument && !option_value_is_optional(option))
            print_value_completion(option);
    printf("    *) [[ $2 == -* ]] && words='");
    for (const Option *option = options; option < options + option_count; option++)
        printf("--%s ", option->name);
    puts("' ;;\n    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
         "complete -o default -F _rgbd2ply rgbd2ply");
}

void print_cameras(void)
{
    printf("%-11s %-9s %-38s %-10s %s\n", "name", "size", "fx, fy, cx, cy", "units/m", "camera");
    for (size_t i = 0; preset_at(i); i++) {
        const Preset *preset = preset_at(i);
        const Camera *c = &preset->camera;
        char size[24], pinhole[80], scale[24] = "disparity";
        snprintf(size, sizeof size, "%dx%d", c->width, c->height);
        snprintf(pinhole, sizeof pinhole, "%.7g, %.7g, %.7g, %.7g", c->fx, c->fy, c->cx, c->cy);
        if (preset->depth_scale > 0)
            snprintf(scale, sizeof scale, "%g", preset->depth_scale);
        printf("%-11s %-9s %-38s %-10s %s\n", preset->name, size, pinhole, scale,
               preset->description);
    }
}

bool print_devices(Error *error)
{
    DeviceList list;
    if (!devices_list(&list, error))
        return false;
    int order[DEVICES_MAX], chosen = devices_rank(&list, DEVICE_AUTO, order, error) ? order[0] : -1;
    for (int i = 0; i < list.count; i++)
        printf("%d\t%s\t%s\t%s%s\n", i, device_kind(&list.items[i]), list.items[i].name,
               list.items[i].platform_name, i == chosen ? "\t(default)" : "");
    return true;
}

static bool print_frame(const Plan *plan, FrameInfo *frame, size_t *problems, Error *error)
{
    const char *output = plan->settings->output.product == PRODUCT_SCENE ? NULL : frame->output;
    const char *problem = frame->problem;
    if (!problem && !frame_locate(frame, &(Notes){0}, error)) {
        if (error->kind != ERROR_INPUT)
            return false;
        problem = error->message;
    }
    *problems += problem != NULL;
    if (problem)
        log_line("%s", problem);
    else
        list_print(stdout, (const char *[]){frame->depth.name, frame->color.name, output,
                                            frame->is_mask_listed ? frame->mask.name : NULL});
    return true;
}

bool print_plan(Plan *plan, Reporter *reporter, size_t *problems, Error *error)
{
    FrameInfo frame;
    NextResult next;
    for (Notes notes = {0}; (next = plan_next(plan, NULL, &frame, &notes, error)) == NEXT_FRAME;
         notes.count = 0) {
        if (reporter_enter_recording(reporter, frame.recording))
            reporter_notes(reporter, &notes);
        FrameInfo *frames = frame.instant ? frame.instant : &frame;
        for (size_t i = 0; i == 0 || i < frame.instant_size; i++)
            if (!print_frame(plan, &frames[i], problems, error))
                return false;
        if (!flush_standard_output(error))
            return false;
        plan_release(plan, plan->given);
    }
    return next == NEXT_END;
}
