#include "view/viewer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/child.h"
#include "cloud/stored_texture.h"
#include "text/words.h"

/* This empty file marks a copy that was left for a viewer. It has the copy's modification time. */
#define MARK_NAME ".handed-over"

enum { HANDED_OVER_SECONDS = 24 * 3600 };

/* Files that the user has saved there since have other times, so they and the folder are kept. */
static void remove_if_old(const char *folder)
{
    struct stat mark, file;
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!listing) {
        if (descriptor >= 0)
            close(descriptor);
        return;
    }
    if (fstat(descriptor, &file) == 0 && file.st_uid == geteuid() &&
        fstatat(descriptor, MARK_NAME, &mark, 0) == 0 &&
        time(NULL) - mark.st_mtime > HANDED_OVER_SECONDS) {
        for (const struct dirent *item; (item = readdir(listing));)
            if (fstatat(descriptor, item->d_name, &file, 0) == 0 && file.st_mtime == mark.st_mtime)
                unlinkat(descriptor, item->d_name, 0);
        rmdir(folder);
    }
    closedir(listing);
}

static void remove_old_copies(const char *temporary)
{
    DIR *listing = opendir(temporary);
    Path folder;
    for (const struct dirent *item; listing && (item = readdir(listing));)
        if (starts_with(item->d_name, "rgbd2ply-") &&
            path_join(&folder, temporary, item->d_name, &(Error){0}))
            remove_if_old(folder.text);
    if (listing)
        closedir(listing);
}

bool viewer_prepare(Viewer *viewer, const char *name, TempFiles *temp_files, Error *error)
{
    const char *temporary = path_temporary_folder("/tmp");
    remove_old_copies(temporary);
    if (!path_join(&viewer->folder.path, temporary, "rgbd2ply-XXXXXX", error))
        return false;
    viewer->folder.remove_only_if_empty = true;
    if (temp_make_folder(temp_files, &viewer->folder) != 0)
        return fail_fatally(error, "%s: cannot hold the viewer's copy: %s; set TMPDIR", temporary,
                            strerror(errno));
    if (!path_format(&viewer->copy.path, error, "%s/%.200s.ply", viewer->folder.path.text,
                     *name && !path_is_stdio(name) ? name : "cloud"))
        return false;
    if (!side_file_path(&viewer->image.path, viewer->copy.path.text, SIDE_IMAGE, error))
        return false;
    temp_track(temp_files, &viewer->copy);
    temp_track(temp_files, &viewer->image);
    return true;
}

/* The viewer inherits the descriptor `passed`. */
static bool run_viewer(Path file, bool stdout_is_taken, int passed, Error *error)
{
    const char *program = getenv("RGBD2PLY_VIEWER");
    if (!program || !*program)
        program = "meshlab";
    const Redirection redirections[] = {{stdout_is_taken ? STDERR_FILENO : -1, STDOUT_FILENO},
                                        {passed, passed}};
    pid_t child;
    int status, cause = child_start((const char *[]){program, file.text, NULL}, redirections,
                                    COUNT_OF(redirections), false, &child);
    if (cause)
        return fail_fatally(error,
                            "%s: cannot start the viewer: %s; install meshlab, or set "
                            "RGBD2PLY_VIEWER to one program, without arguments",
                            program, strerror(cause));
    if (!child_wait(child, &status))
        return fail_fatally(error, "%s: lost the viewer: %s", program, strerror(errno));
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return true;
    return fail_fatally(error,
                        "%s: the viewer failed (%s %d); without a display, use --preview FILE.png",
                        program, WIFEXITED(status) ? "status" : "signal",
                        WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

static bool has_event(int descriptor)
{
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, 0) > 0;
}

static void hand_over(Viewer *viewer, TempFiles *temp_files)
{
    Path mark;
    struct timespec time = {.tv_sec = viewer->copy.modified};
    /* Without the mark, the copy merely stays until the system empties its folder. */
    if (path_join(&mark, viewer->folder.path.text, MARK_NAME, &(Error){0}) &&
        mknod(mark.text, S_IFREG | S_IRUSR, 0) == 0)
        utimensat(AT_FDCWD, mark.text, (struct timespec[]){time, time}, 0);
    utimensat(AT_FDCWD, viewer->image.path.text, (struct timespec[]){time, time}, 0);
    temp_release(temp_files, &viewer->copy);
    temp_release(temp_files, &viewer->image);
    temp_release(temp_files, &viewer->folder);
    viewer->is_handed_over = true;
}

/*
 * The program was only a launcher if it returns before anything has opened the copy, or while a
 * process that it started lives on. Such a process still holds the pipe that it inherited.
 */
bool viewer_show(Viewer *viewer, TempFiles *temp_files, bool stdout_is_taken, Error *error)
{
    const char *path = viewer->copy.path.text;
    int ends[2];
    if (!temp_keep_if_changed(temp_files, &viewer->copy))
        return fail_fatally(error, "%s: cannot set its time: %s; set TMPDIR", path,
                            strerror(errno));
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_fatally(error, "cannot start the viewer: %s; raise the limit (ulimit -n)",
                            strerror(errno));
    int openings = inotify_init1(IN_CLOEXEC); /* if it fails, the copy counts as unopened */
    if (openings >= 0)
        inotify_add_watch(openings, path, IN_OPEN);
    bool ok = run_viewer(viewer->copy.path, stdout_is_taken, ends[1], error);
    close(ends[1]);
    if (ok && !(has_event(openings) && has_event(ends[0])))
        hand_over(viewer, temp_files);
    close(ends[0]);
    if (openings >= 0)
        close(openings);
    return ok;
}

bool viewer_discard(Viewer *viewer, TempFiles *temp_files)
{
    temp_remove(temp_files, &viewer->copy);
    if (path_exists(viewer->copy.path.text))
        temp_release(temp_files, &viewer->image);
    else
        temp_remove(temp_files, &viewer->image);
    temp_remove(temp_files, &viewer->folder);
    return viewer->copy.modified && path_exists(viewer->folder.path.text);
}
