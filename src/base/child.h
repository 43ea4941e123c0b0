/* Other programs, which are started without a shell. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* The child gets our descriptor `from` as its descriptor `to`. */
typedef struct {
    int from, to;
} Redirection;

/* Adds the system's folders to PATH, for programs that libraries start. No thread may be running.
 */
void child_extend_path(void);
/* Restores the user's PATH, for a child to inherit. No kernel may be built afterwards. */
void child_restore_path(void);

/*
 * Looks for arguments[0] on the user's PATH. Redirections from -1 are skipped. A child in a group
 * of its own is out of reach of the terminal's Ctrl-C. Returns 0 or an errno value.
 */
int child_start(const char *const arguments[], const Redirection *redirections, size_t count,
                bool has_own_group, pid_t *child);
/* Waits for its end. Returns false with errno set, or gives the status as waitpid does. */
bool child_wait(pid_t child, int *status);
