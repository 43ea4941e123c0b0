#include "cli/convert.h"

#include "base/clock.h"
#include "cli/derive.h"
#include "cli/json_line.h"
#include "cli/listings.h"
#include "cli/messages.h"
#include "cli/reporter.h"
#include "cli/saved_report.h"
#include "cli/summary.h"
#include "plan/output_names.h"
#include "plan/tree_settings.h"

#include "run/run.h"
#include "view/viewer.h"

/* What the runs of one call share. */
typedef struct {
    int device_choice; /* as for context_open */
    DeviceClient *warm;
    TempFiles *temp_files;
    DeviceContext device;
    enum { DEVICE_CLOSED, DEVICE_OPEN, DEVICE_FAILED } device_state;
    bool has_failures;
    /* Of the run that is under way. One of saved files has no plan. */
    const Plan *plan;
    Summary *summary;
} Call;

static void close_viewer(Viewer *viewer, TempFiles *temp_files)
{
    if (viewer->is_handed_over)
        log_line("the viewer may still need its copy, so %s stays for a day",
                 viewer->copy.path.text);
    else if (viewer_discard(viewer, temp_files))
        log_line("what the viewer saved is kept in %s; move it somewhere lasting",
                 viewer->folder.path.text);
}

/*
 * A warm device takes one command at a time from a call. Beyond this many frames (chosen numbers),
 * the workers gain more from a device of their own than it costs to open. A CPU opens sooner.
 */
enum { WARM_FRAMES_MAX = 64, WARM_CPU_FRAMES_MAX = 24 };

static bool borrow_warm_device(Call *call, const Plan *plan, Notes *notes)
{
    size_t frames = plan ? plan->total : 1;
    if (!call->warm->is_open || (plan && plan->is_open_ended) || frames > WARM_FRAMES_MAX)
        return false;
    if (!context_borrow(&call->device, call->warm, notes))
        return false;
    return frames <= WARM_CPU_FRAMES_MAX || !(call->device.device.type & CL_DEVICE_TYPE_CPU);
}

/* A DeviceOpener. The first run opens the device, and later ones get the same. */
static DeviceContext *open_device(void *context, Error *error)
{
    Call *call = context;
    Summary *summary = call->summary;
    if (call->device_state == DEVICE_CLOSED) {
        double start = clock_seconds();
        bool is_open = borrow_warm_device(call, call->plan, &summary->notes);
        if (!is_open) {
            client_close(call->warm);
            is_open = context_open(&call->device, call->device_choice, &summary->notes, error);
        }
        call->device_state = is_open ? DEVICE_OPEN : DEVICE_FAILED;
        profile_lap(&summary->profile, "open device", start);
    }
    summary->device = call->device.device;
    return call->device_state == DEVICE_OPEN ? &call->device : NULL;
}

/* What the viewer's copy is called. Images that are named one by one go by their first's folder. */
static Path name_of_input(const SourceChoices *source)
{
    const char *input = source->roots ? *source->roots : source->recording;
    if (source->images)
        return path_own_name(path_folder(*source->images).text);
    if (input && path_is_folder(input))
        return path_own_name(input);
    return output_name_after(input ? input : source->list ? source->list : source->depth);
}

static bool convert(Call *call, Plan *plan, Reporter *reporter, Error *error)
{
    const Command *command = reporter->command;
    const Settings *settings = &command->settings;
    Viewer viewer = {0};
    if (settings->output.view &&
        !viewer_prepare(&viewer, name_of_input(&settings->source).text, call->temp_files, error))
        return false;
    Summary summary;
    RunRequest request = {.plan = plan,
                          .viewer_copy = settings->output.view ? viewer.copy.path.text : NULL,
                          .device = {open_device, call},
                          .listener = reporter_begin(reporter, plan),
                          .temp_files = call->temp_files,
                          .summary = &summary};
    call->plan = plan;
    call->summary = &summary;
    bool ok = run_passes(&request, error);
    call->summary = NULL;
    call->plan = NULL;
    client_close(call->warm);
    call->has_failures |= !ok || summary.outcome != OUTCOME_RIGHT;
    if (summary.is_already_there)
        summary_print_already_there(command);
    else
        summary_print(reporter, &summary, ok);
    if (ok && settings->output.view && summary.frames[FRAME_CONVERTED])
        ok = viewer_show(&viewer, call->temp_files,
                         settings->prints_json || path_is_stdio(settings->output.path), error);
    close_viewer(&viewer, call->temp_files);
    return ok;
}

static bool convert_saved(Call *call, const Command *command, Error *error)
{
    const Settings *settings = &command->settings;
    const OutputChoices *output = &settings->output;
    Viewer viewer = {0};
    if (output->view && !viewer_prepare(&viewer, path_stem(path_name(*command->saved)).text,
                                        call->temp_files, error))
        return false;
    Summary summary = {0};
    SavedRequest request = {.paths = command->saved,
                            .count = command->saved_count,
                            .settings = settings,
                            .viewer_copy = output->view ? viewer.copy.path.text : NULL,
                            .device = {open_device, call},
                            .temp_files = call->temp_files,
                            .summary = &summary};
    call->summary = &summary;
    bool ok = saved_run(&request, error);
    call->summary = NULL;
    client_close(call->warm);
    call->has_failures = summary.outcome != OUTCOME_RIGHT;
    ok = saved_print_result(command, &request, ok ? NULL : error, ok ? error : &(Error){0}) && ok;
    if (ok && output->view)
        ok = viewer_show(&viewer, call->temp_files,
                         settings->prints_json || path_is_stdio(output->path), error);
    close_viewer(&viewer, call->temp_files);
    return ok;
}

/* The scene of one of several recordings goes into a folder that may not exist yet. */
static bool make_folder_for(const Settings *settings, Error *error)
{
    const OutputChoices *output = &settings->output;
    return !settings->source.is_in_tree || output->product != PRODUCT_SCENE ||
           path_make_folders(path_folder(output->path).text, 0777, error);
}

/* The command comes to track frames that have no poses for their scene, or only a phone's. */
static bool open_plan(Plan *plan, Command *command, const Tree *tree, Notes *notes, Error *error)
{
    const Settings *settings = &command->settings;
    bool ok = plan_open(plan, settings, tree, notes, error);
    if (ok && plan_has_phone_poses(plan))
        command_refine_by_default(command);
    if (!(ok ? plan->lacks_poses : error->lacks_poses) || !command_track_instead(command))
        return ok;
    plan_close(plan);
    notes->count = 0;
    return plan_open(plan, settings, tree, notes, error);
}

/* `tree` may be NULL. */
static bool plan_and_convert(Call *call, const Command *given, const Tree *tree, Error *error)
{
    Plan plan;
    Notes notes = {0};
    Command own = *given, *command = &own;
    Reporter reporter = {.command = command};
    bool ok = open_plan(&plan, command, tree, &notes, error);
    if (ok) {
        reporter_notes(&reporter, &command->notes);
        reporter_notes(&reporter, &notes);
    }
    size_t problems = 0;
    if (ok && command->settings.is_dry_run)
        ok = print_plan(&plan, &reporter, &problems, error);
    else if (ok)
        ok = make_folder_for(&command->settings, error) && convert(call, &plan, &reporter, error);
    plan_end(&plan);
    for (size_t i = 0; i < plan.damages.count; i++)
        log_line("%s", plan.damages.strings[i]);
    call->has_failures |= problems > 0 || plan.is_damaged;
    reporter_free(&reporter);
    plan_close(&plan);
    return ok;
}

/* Even a fatal error, such as a scene too large for the device, may spare the other recordings. */
static bool go_on_after(Call *call, const Command *command, const TreeItem *item, Error *error)
{
    if (error->kind == ERROR_CLOSED_PIPE || error->is_disk_failure ||
        call->device_state == DEVICE_FAILED)
        return false;
    tree_item_blame(item, error);
    log_line("%s", error->message);
    call->has_failures = true;
    FrameReport report = {.info.depth.name = item->path, .status = FRAME_FAILED};
    return !command->settings.prints_json || json_line_print(&report, error->message, error);
}

/* A shard takes whole recordings. */
static bool run_each_recording(Call *call, const Command *command, const Tree *tree, Error *error)
{
    const FrameSelection *chosen = &command->settings.source.frames;
    report_notes(command, &command->notes);
    if ((size_t)chosen->shard >= tree->count && !command->quiet)
        log_line("warning: nothing was done: --shard leaves no recording");
    for (size_t i = (size_t)chosen->shard; i < tree->count; i += (size_t)chosen->shard_count) {
        ItemSettings own;
        bool ok = tree_item_settings(tree, i, &command->settings, &own, error);
        Command one = *command;
        one.settings = own.settings;
        one.notes.count = 0;
        ok = ok && plan_and_convert(call, &one, NULL, error);
        if (!ok && !go_on_after(call, command, &tree->items[i], error))
            return false;
    }
    return true;
}

static bool convert_tree(Call *call, const Command *command, Error *error)
{
    const Settings *settings = &command->settings;
    Tree tree = {0};
    Notes notes = {0};
    bool ok = tree_find(&tree, &settings->source, settings->output.path, &notes, error);
    report_notes(command, &notes);
    ok = ok && tree_check_names(&tree, settings, error);
    if (ok && tree_needs_runs(settings))
        ok = run_each_recording(call, command, &tree, error);
    else if (ok)
        ok = plan_and_convert(call, command, &tree, error);
    tree_free(&tree);
    return ok;
}

bool convert_all(const Command *command, DeviceClient *warm, TempFiles *temp_files,
                 bool *all_succeeded, Error *error)
{
    static Call call; /* the device is never closed, as exiting is quicker than that */
    call = (Call){.device_choice = command->device, .warm = warm, .temp_files = temp_files};
    bool ok = command->saved                   ? convert_saved(&call, command, error)
              : command->settings.source.roots ? convert_tree(&call, command, error)
                                               : plan_and_convert(&call, command, NULL, error);
    *all_succeeded = !call.has_failures;
    return ok;
}
