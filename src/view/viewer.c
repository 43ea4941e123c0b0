#include "view/viewer.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool viewer_prepare(Viewer *viewer, TempFiles *temp_files, Error *error)
{
    const char *temporary = path_temporary_folder("/tmp");
    if (!path_join(&viewer->folder.path, temporary, "rgbd2ply-XXXXXX", error))
        return false;
    viewer->folder.remove_only_if_empty = true;
    if (temp_make_folder(temp_files, &viewer->folder) != 0)
        return fail_fatally(error, "%s: cannot hold the viewer's copy: %s; set TMPDIR", temporary,
                            strerror(errno));
    if (!path_join(&viewer->copy.path, viewer->folder.path.text, "cloud.ply", error))
        return false;
    temp_track(temp_files, &viewer->copy);
    return true;
}

/* Returns 0 or an errno value. */
static int spawn(char *const arguments[], bool stdout_is_taken, pid_t *child)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    sigset_t none;
    sigemptyset(&none);
    int cause = posix_spawnattr_init(&attributes);
    if (cause)
        return cause;
    cause = posix_spawn_file_actions_init(&actions);
    if (!cause) {
        /* This process blocks signals for its own handling; the viewer must not inherit that. */
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
        if (stdout_is_taken)
            cause = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
        if (!cause)
            cause = posix_spawnp(child, arguments[0], &actions, &attributes, arguments, environ);
        posix_spawn_file_actions_destroy(&actions);
    }
    posix_spawnattr_destroy(&attributes);
    return cause;
}

bool viewer_show(Viewer *viewer, TempFiles *temp_files, bool stdout_is_taken, Error *error)
{
    if (!temp_keep_if_changed(temp_files, &viewer->copy))
        return fail_fatally(error, "%s: cannot set its time: %s; set TMPDIR",
                            viewer->copy.path.text, strerror(errno));
    char meshlab[] = "meshlab", *program = getenv("RGBD2PLY_VIEWER");
    if (!program || !*program)
        program = meshlab;
    Path file = viewer->copy.path;
    pid_t child;
    int status, cause = spawn((char *[]){program, file.text, NULL}, stdout_is_taken, &child);
    if (cause)
        return fail_fatally(error,
                            "%s: cannot start the viewer: %s; install meshlab, or set "
                            "RGBD2PLY_VIEWER to one program, without arguments",
                            program, strerror(cause));
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return fail_fatally(error, "%s: lost the viewer: %s", program, strerror(errno));
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return true;
    return fail_fatally(error,
                        "%s: the viewer failed (%s %d); without a display, use --preview FILE.png",
                        program, WIFEXITED(status) ? "status" : "signal",
                        WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

bool viewer_discard(Viewer *viewer, TempFiles *temp_files)
{
    temp_remove(temp_files, &viewer->copy);
    temp_remove(temp_files, &viewer->folder);
    return viewer->copy.modified && path_exists(viewer->folder.path.text);
}
