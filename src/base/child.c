#include "base/child.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"

static const char *users_path; /* setenv never frees the string that it replaces */

void child_extend_path(void)
{
    const char *path = users_path = getenv("PATH");
    char *longer;
    if (asprintf(&longer, "%s%s/usr/bin:/bin", path ? path : "", path && *path ? ":" : "") < 0)
        return;
    setenv("PATH", longer, 1);
    free(longer);
}

void child_restore_path(void)
{
    if (users_path)
        setenv("PATH", users_path, 1);
}

/* False if only the folders that child_extend_path added could hold the program. */
static bool may_be_on_users_path(const char *program)
{
    if (!users_path || strchr(program, '/'))
        return true;
    for (const char *at = users_path;; at++) {
        int length = (int)strcspn(at, ":");
        Path file;
        if (path_format(&file, &(Error){0}, "%.*s%s/%s", length, at, length ? "" : ".", program) &&
            path_exists(file.text))
            return true;
        at += length;
        if (!*at)
            return false;
    }
}

int child_start(const char *const arguments[], const Redirection *redirections, size_t count,
                bool has_own_group, pid_t *child)
{
    if (!may_be_on_users_path(arguments[0]))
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
            cause = posix_spawnp(child, arguments[0], &actions, &attributes,
                                 (char *const *)arguments, environ);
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
