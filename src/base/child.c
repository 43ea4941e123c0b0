#include "base/child.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"

static char **kept_environment;

bool child_keep_environment(Error *error)
{
    size_t count = 0;
    while (environ[count])
        count++;
    /* setenv changes this array, but never the strings in it. */
    kept_environment = calloc(count + 1, sizeof *environ);
    if (kept_environment)
        memcpy(kept_environment, environ, count * sizeof *environ);
    return kept_environment || fail_memory(error);
}

/* posix_spawnp would look on the PATH of this process. */
static bool find_program(const char *name, char **environment, Path *file)
{
    if (strchr(name, '/'))
        return path_format(file, &(Error){0}, "%s", name);
    const char *folders = SYSTEM_PATH;
    for (char **variable = environment; *variable; variable++)
        if (strncmp(*variable, "PATH=", strlen("PATH=")) == 0)
            folders = *variable + strlen("PATH=");
    for (const char *at = folders;; at++) {
        int length = (int)strcspn(at, ":");
        if (path_format(file, &(Error){0}, "%.*s%s/%s", length, at, length ? "" : ".", name) &&
            path_is_file(file->text) && access(file->text, X_OK) == 0)
            return true;
        at += length;
        if (!*at)
            return false;
    }
}

int child_start(const char *const arguments[], const Redirection *redirections, size_t count,
                bool has_own_group, pid_t *child)
{
    char **environment = kept_environment ? kept_environment : environ;
    Path program;
    if (!find_program(arguments[0], environment, &program))
        return ENOENT;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    sigset_t none;
    sigemptyset(&none);
    int cause = posix_spawnattr_init(&attributes);
    if (cause)
        return cause;
    cause = posix_spawn_file_actions_init(&actions);
    if (!cause) {
        /* This process blocks signals for its own handling; the child must not inherit that. */
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK |
                                                  (has_own_group ? POSIX_SPAWN_SETPGROUP : 0));
        for (size_t i = 0; i < count && !cause; i++)
            if (redirections[i].from >= 0)
                cause = posix_spawn_file_actions_adddup2(&actions, redirections[i].from,
                                                         redirections[i].to);
        if (!cause)
            cause = posix_spawn(child, program.text, &actions, &attributes,
                                (char *const *)arguments, environment);
        posix_spawn_file_actions_destroy(&actions);
    }
    posix_spawnattr_destroy(&attributes);
    return cause;
}

bool child_wait(pid_t child, int *status)
{
    while (waitpid(child, status, 0) < 0)
        if (errno != EINTR)
            return false;
    return true;
}
