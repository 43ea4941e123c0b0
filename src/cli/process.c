#include "cli/process.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

bool process_reserve_descriptors(Error *error)
{
    /* Opened in the wrong direction, so that a write fails instead of being silently lost. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 &&
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            return fail_fatally(error, "/dev/null: cannot open it: %s; leave descriptor %d open",
                                strerror(errno), descriptor);
    return true;
}

sigset_t process_ending_signals(void)
{
    /* The last four are listed because LLVM's handlers, inside a driver, would swallow them. */
    static const int ending[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGUSR1, SIGUSR2};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(ending); i++) {
        struct sigaction inherited;
        if (sigaction(ending[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaddset(&signals, ending[i]);
    }
    return signals;
}

void process_die_by(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number);
}

typedef struct {
    sigset_t signals;
    TempFiles *temp_files;
} Watch;

static void *await_signal(void *argument)
{
    const Watch *watch = argument;
    int number;
    if (sigwait(&watch->signals, &number) != 0)
        return NULL;
    temp_remove_all(watch->temp_files);
    /* Avoid stdio: another thread may hold its lock while blocked on a full pipe. */
    static const char message[] = "\nrgbd2ply: stopped by a signal; the files written are whole\n";
    alarm(1); /* ends the process even if this write blocks too */
    (void)!write(STDERR_FILENO, message + !isatty(STDERR_FILENO),
                 sizeof message - 1 - !isatty(STDERR_FILENO));
    process_die_by(number);
}

bool process_watch_signals(TempFiles *temp_files, Error *error)
{
    static Watch watch; /* the thread outlives this function */
    watch = (Watch){process_ending_signals(), temp_files};
    sigset_t blocked = watch.signals;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    signal(SIGCHLD, SIG_DFL); /* if ignored, waiting for a viewer or a linker would fail */
    pthread_t thread;
    int cause = pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    cause = cause ? cause : pthread_create(&thread, NULL, await_signal, &watch);
    cause = cause ? cause : pthread_detach(thread);
    return !cause || fail_fatally(error, "cannot start a thread: %s; raise the limit (ulimit -u)",
                                  strerror(cause));
}
