/* Wiring, signals and the exit status. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include "cli/listings.h"
#include "cli/messages.h"
#include "cli/reporter.h"
#include "cloud/viewer.h"
#include "run/run.h"

enum { EXIT_USAGE = 2 };

typedef struct {
    sigset_t signals;
    Litter litter;
} Watch;

/* By the signal itself, so that a calling shell or make sees why and stops too. */
static _Noreturn void die_by(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number);
}

static void *await_signal(void *argument)
{
    Watch *watch = argument;
    int number;
    if (sigwait(&watch->signals, &number) != 0)
        return NULL;
    litter_sweep(&watch->litter);
    /* Not by stdio, whose lock a thread may hold while it waits for a full pipe. */
    static const char message[] = "\nrgbd2ply: stopped by a signal; the files written are whole\n";
    alarm(1);
    (void)!write(STDERR_FILENO, message + !isatty(STDERR_FILENO),
                 sizeof message - 1 - !isatty(STDERR_FILENO));
    die_by(number);
}

/* One thread takes the signals that end a run. A closed pipe or a size limit fails a write. */
static bool watch_signals(Watch *watch, Error *error)
{
    static const int ending[] = {SIGINT, SIGTERM, SIGHUP};
    sigemptyset(&watch->signals);
    for (size_t i = 0; i < COUNT_OF(ending); i++) {
        struct sigaction inherited; /* nohup's choice stands */
        if (sigaction(ending[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaddset(&watch->signals, ending[i]);
    }
    sigset_t blocked = watch->signals;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, no one could wait for a viewer or a linker */
    pthread_t thread;
    int cause = pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    cause = cause ? cause : pthread_create(&thread, NULL, await_signal, watch);
    cause = cause ? cause : pthread_detach(thread);
    return !cause || fail_fatally(error, "cannot start a thread: %s; raise the limit (ulimit -u)",
                                  strerror(cause));
}

/* `all_well` comes out false if frames failed, which has then been said. */
static bool convert(const Command *command, Plan *plan, Reporter *reporter, Litter *litter,
                    bool *all_well, Error *error)
{
    const Settings *settings = &command->settings;
    if (settings->plan.merge && settings_skip(settings, settings->plan.output)) {
        if (!command->quiet)
            say("%s: already there", settings->plan.output);
        return true;
    }
    Viewer viewer = {0};
    if (settings->view && !viewer_prepare(&viewer, litter, error))
        return false;
    Summary summary;
    Run run = {.settings = settings,
               .plan = plan,
               .viewer_copy = settings->view ? viewer.file.text : NULL,
               .listener = reporter_begin(reporter, plan->total),
               .litter = litter};
    bool ok = run_frames(&run, &summary, error);
    *all_well = reporter_end(reporter, &summary, ok);
    if (ok && settings->view && summary.frames[FRAME_CONVERTED])
        ok = viewer_show(&viewer, command->json || path_is_standard(settings->plan.output), error);
    viewer_discard(&viewer, litter);
    return ok;
}

static bool plan_and_convert(const Command *command, Litter *litter, bool *all_well, Error *error)
{
    Plan plan = {0};
    Notes notes = {0};
    Reporter reporter = {.command = command};
    bool ok = plan_open(&plan, &command->settings.plan, &notes, error);
    if (ok)
        reporter_notes(&reporter, &notes);
    if (ok && command->dry_run) {
        size_t problems = 0;
        ok = print_plan(&plan, &problems, error);
        *all_well = problems == 0;
    } else if (ok) {
        ok = convert(command, &plan, &reporter, litter, all_well, error);
    }
    reporter_free(&reporter);
    plan_close(&plan);
    return ok;
}

static bool use_devices(const Command *command, bool *all_well, Error *error)
{
    static Watch watch = {.litter = LITTER_INITIALIZER}; /* its thread outlives this function */
    LitterItem scratch = {0};
    if (!watch_signals(&watch, error))
        return false;
    devices_prepare(&watch.litter, &scratch);
    bool ok = command->action == ACTION_LIST_DEVICES
                  ? print_devices(error)
                  : plan_and_convert(command, &watch.litter, all_well, error);
    litter_discard(&watch.litter, &scratch);
    return ok;
}

static bool act(const Command *command, bool *all_well, Error *error)
{
    switch (command->action) {
    case ACTION_HELP:
        print_help();
        return true;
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
        return use_devices(command, all_well, error);
    }
}

static int status_of(bool ok, bool all_well, const Error *error)
{
    if (ok)
        return all_well ? EXIT_SUCCESS : EXIT_FAILURE;
    if (error->kind == ERROR_CLOSED_PIPE)
        die_by(SIGPIPE);
    say("%s", error->message);
    return error->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    Command command;
    Error error;
    bool all_well = true;
    messages_prepare();
    bool ok = command_parse(&command, argc, argv, &error) && act(&command, &all_well, &error) &&
              flush_standard_output(&error);
    command_free(&command);
    int status = status_of(ok, all_well, &error);
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check();
#endif
    /* Exit handlers would tear LLVM down under a PoCL thread that may still be releasing it. */
    _exit(status);
}
