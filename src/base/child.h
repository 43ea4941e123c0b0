/* Other programs, which are started without a shell. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

#define SYSTEM_PATH "/usr/bin:/bin"

/* The child gets our descriptor `from` as its descriptor `to`. */
typedef struct {
    int from, to;
} Redirection;

/*
 * Gives all later children the environment as it is now. OpenCL's drivers need other settings, and
 * change them while other threads run. No thread may be running yet.
 */
bool child_keep_environment(Error *error);

/*
 * Looks for arguments[0] on the user's PATH. Redirections from -1 are skipped. A child in a group
 * of its own is out of reach of the terminal's Ctrl-C. Returns 0 or an errno value.
 */
int child_start(const char *const arguments[], const Redirection *redirections, size_t count,
                bool has_own_group, pid_t *child);
/* Waits for its end. Returns false with errno set, or gives the status as waitpid does. */
bool child_wait(pid_t child, int *status);
