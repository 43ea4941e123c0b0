/* Does what the command line asks, and chooses the exit status. */
#include <stdlib.h>
#include <unistd.h>

#include "base/child.h"
#include "base/output.h"
#include "cli/convert.h"
#include "cli/info.h"
#include "cli/keep_warm.h"
#include "cli/listings.h"
#include "cli/messages.h"
#include "cli/parse.h"
#include "cli/process.h"
#include "cli/saved_report.h"
#include "cli/supervisor.h"
#include "device/drivers.h"

enum { EXIT_USAGE = 2 };

static bool run_with_drivers(Command *command, TempFiles *temp_files, bool *all_succeeded,
                             Error *error)
{
    Warmth warmth = {0};
    if (!child_keep_environment(error))
        return false;
    if (command->keep_warm == 0)
        keep_warm_end_all();
    else if (command->action == ACTION_CONVERT && !command->settings.is_dry_run &&
             !command->settings.source.roots)
        keep_warm_begin(&warmth, command);
    /* Block signals until the thread that removes the scratch folder on a signal is running. */
    sigset_t ending = process_ending_signals();
    pthread_sigmask(SIG_BLOCK, &ending, NULL);
    TempFile scratch = {0};
    drivers_prepare(temp_files, &scratch);
    bool ok = supervisor_start(temp_files, error) && process_watch_signals(temp_files, error) &&
              (command->action == ACTION_LIST_DEVICES
                   ? print_devices(error)
                   : convert_all(command, &warmth.client, temp_files, all_succeeded, error));
    keep_warm_finish(&warmth);
    temp_remove(temp_files, &scratch);
    return ok;
}

static bool run_action(Command *command, TempFiles *temp_files, bool *all_succeeded, Error *error)
{
    switch (command->action) {
    case ACTION_HELP:
        print_help();
        return true;
    case ACTION_END_KEEP_WARM:
        keep_warm_end_all();
        return true;
    case ACTION_INFO:
        return (command->saved ? saved_print_info : info_print)(command, error);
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
        if (command->saved && !saved_needs_device(&command->settings.output))
            return process_watch_signals(temp_files, error) &&
                   convert_all(command, &(DeviceClient){0}, temp_files, all_succeeded, error);
        return run_with_drivers(command, temp_files, all_succeeded, error);
    }
}

static int report_failure(const Command *command, Error *error)
{
    if (error->kind == ERROR_CLOSED_PIPE)
        process_die_by(SIGPIPE);
    if (error->out_of_memory && command->settings.jobs > 1 &&
        source_may_have_many(&command->settings.source))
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
