/* Connects the command line, the run and the viewer, and chooses the exit status. */
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/output.h"
#include "cli/info.h"
#include "cli/keep_warm.h"
#include "cli/listings.h"
#include "cli/messages.h"
#include "cli/parse.h"
#include "cli/process.h"
#include "cli/reporter.h"
#include "cli/supervisor.h"
#include "device/drivers.h"
#include "run/resume.h"
#include "run/run.h"
#include "view/piped.h"
#include "view/viewer.h"

enum { EXIT_USAGE = 2 };

static void close_viewer(Viewer *viewer, TempFiles *temp_files)
{
    if (viewer_discard(viewer, temp_files))
        log_line("what the viewer saved is kept in %s; move it somewhere lasting",
                 viewer->folder.path.text);
}

/*
 * A warm device takes one command at a time from a call. Beyond this many frames (a chosen number),
 * the workers gain more from a device of their own than it costs to open.
 */
enum { WARM_FRAMES_MAX = 64 };

static bool open_device(DeviceContext *device, DeviceClient *warm, const RunRequest *request,
                        int choice, Error *error)
{
    const Source *source = &request->plan->source;
    Notes *notes = &request->summary->notes;
    if (warm->is_open && !source_is_stream(source) && source->total <= WARM_FRAMES_MAX &&
        context_borrow(device, warm, notes))
        return true;
    client_close(warm);
    return context_open(device, choice, request->temp_files, notes, error);
}

/* The workers load their first frames while the device opens. */
static bool run_on_device(const RunRequest *request, DeviceClient *warm, int choice, Error *error)
{
    static DeviceContext device; /* the exit closes it sooner than the driver would */
    Run run;
    bool ok = run_start(&run, request, error);
    if (ok) {
        double start = clock_seconds();
        ok = open_device(&device, warm, request, choice, error);
        profile_lap(&request->summary->profile, "open device", start);
        ok = ok ? run_finish(&run, &device, error) : run_cancel(&run, error);
    }
    run_close(&run);
    client_close(warm);
    return ok;
}

/* Sets `all_succeeded` to false if frames failed; their errors are already printed. */
static bool convert(const Command *command, Plan *plan, DeviceClient *warm, Reporter *reporter,
                    TempFiles *temp_files, bool *all_succeeded, Error *error)
{
    const Settings *settings = &command->settings;
    Notes notes = {0};
    bool is_done = settings->output.merge && resume_merge_is_done(settings, plan, &notes);
    reporter_notes(reporter, &notes);
    if (is_done) {
        reporter_already_there(reporter);
        return true;
    }
    Viewer viewer = {0};
    if (settings->output.view && !viewer_prepare(&viewer, temp_files, error))
        return false;
    Summary summary;
    RunRequest request = {.plan = plan,
                          .viewer_copy = settings->output.view ? viewer.copy.path.text : NULL,
                          .listener = reporter_begin(reporter, plan),
                          .temp_files = temp_files,
                          .summary = &summary};
    bool ok = run_on_device(&request, warm, command->device, error);
    *all_succeeded = reporter_end(reporter, &summary, ok);
    if (ok && settings->output.view && summary.frames[FRAME_CONVERTED]) {
        drivers_restore_path();
        ok = viewer_show(&viewer, temp_files,
                         settings->prints_json || path_is_stdio(settings->output.path), error);
    }
    close_viewer(&viewer, temp_files);
    return ok;
}

static bool view_standard_input(const Command *command, TempFiles *temp_files, Error *error)
{
    Reporter reporter = {.command = command};
    Notes notes = {0};
    Viewer viewer = {0};
    bool ok = process_watch_signals(temp_files, error) &&
              viewer_prepare(&viewer, temp_files, error) &&
              piped_copy_for_viewer(viewer.copy.path.text, temp_files, &notes, error);
    reporter_notes(&reporter, &notes);
    reporter_free(&reporter);
    ok = ok && viewer_show(&viewer, temp_files, false, error);
    close_viewer(&viewer, temp_files);
    return ok;
}

static bool plan_and_convert(const Command *command, DeviceClient *warm, TempFiles *temp_files,
                             bool *all_succeeded, Error *error)
{
    Plan plan = {0};
    Notes notes = {0};
    Reporter reporter = {.command = command};
    bool ok = plan_open(&plan, &command->settings, &notes, error);
    if (ok) {
        reporter_notes(&reporter, &command->notes);
        reporter_notes(&reporter, &notes);
    }
    if (ok && command->dry_run) {
        size_t problems = 0;
        ok = print_plan(&plan, &problems, error);
        *all_succeeded = problems == 0;
    } else if (ok) {
        ok = convert(command, &plan, warm, &reporter, temp_files, all_succeeded, error);
    }
    const char *damage = recording_damage(&plan.source.recording);
    if (damage) {
        log_line("%s", damage);
        *all_succeeded = false;
    }
    reporter_free(&reporter);
    plan_close(&plan);
    return ok;
}

static bool run_with_drivers(Command *command, TempFiles *temp_files, bool *all_succeeded,
                             Error *error)
{
    DeviceClient warm = {0};
    if (command->keep_warm == 0)
        keep_warm_end();
    if (command->keep_warm > 0 && command->action == ACTION_CONVERT && !command->dry_run)
        keep_warm_connect(&warm, command);
    /* Block signals until the thread that removes the scratch folder on a signal is running. */
    sigset_t ending = process_ending_signals();
    pthread_sigmask(SIG_BLOCK, &ending, NULL);
    TempFile scratch = {0};
    drivers_prepare(temp_files, &scratch);
    bool ok = supervisor_start(temp_files, error) && process_watch_signals(temp_files, error) &&
              (command->action == ACTION_LIST_DEVICES
                   ? print_devices(error)
                   : plan_and_convert(command, &warm, temp_files, all_succeeded, error));
    client_close(&warm);
    temp_remove(temp_files, &scratch);
    return ok;
}

static bool run_action(Command *command, TempFiles *temp_files, bool *all_succeeded, Error *error)
{
    switch (command->action) {
    case ACTION_HELP:
        print_help();
        return true;
    case ACTION_BRIEF_HELP:
        print_brief_help();
        return true;
    case ACTION_VIEW_INPUT:
        return view_standard_input(command, temp_files, error);
    case ACTION_END_KEEP_WARM:
        keep_warm_end();
        return true;
    case ACTION_INFO:
        return info_print(command, error);
    case ACTION_VERSION:
        puts("rgbd2ply " RGBD2PLY_VERSION);
        return true;
    case ACTION_LIST_CAMERAS:
        print_cameras();
        return true;
    case ACTION_COMPLETION:
        print_completion();
        return true;
    default:
        return run_with_drivers(command, temp_files, all_succeeded, error);
    }
}

static int report_failure(const Command *command, Error *error)
{
    if (error->kind == ERROR_CLOSED_PIPE)
        process_die_by(SIGPIPE);
    if (error->out_of_memory && command->settings.jobs > 1 &&
        (command->settings.source.recording || command->settings.source.list))
        error_append(error, ", or lower --jobs");
    if (error->kind == ERROR_FATAL)
        supervisor_name_limits(error);
    log_line("%s", error->message);
    return error->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static TempFiles temp_files = TEMP_FILES_INITIALIZER;
    Command command = {0};
    Error error;
    bool all_succeeded = true;
    messages_prepare();
    bool ok = process_reserve_descriptors(&error) && command_parse(&command, argc, argv, &error) &&
              run_action(&command, &temp_files, &all_succeeded, &error) &&
              flush_standard_output(&error);
    supervisor_finish(&temp_files);
    int status = !ok             ? report_failure(&command, &error)
                 : all_succeeded ? EXIT_SUCCESS
                                 : EXIT_FAILURE;
    if (status != EXIT_SUCCESS) {
        output_abandon(command.settings.output.path);
        output_abandon(command.settings.output.preview);
        output_abandon(command.settings.output.poses);
    }
    command_free(&command);
    process_exit(status);
}
