#include "cli/keep_warm.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/process.h"
#include "cli/supervisor.h"
#include "device/drivers.h"
#include "warm/server.h"

/* Chosen: longer than a call on a few frames, and than a GPU driver takes to close. */
enum { GRACE_MILLISECONDS = 2000 };

static _Noreturn void become_server(ServerSettings *settings, const Command *command)
{
    static TempFiles temp_files = TEMP_FILES_INITIALIZER;
    Error ignored; /* the call goes on cold */
    TempFile scratch = {0};
    process_rename(command->arguments, "rgbd2ply --keep-warm");
    if (process_detach((int[]){settings->folder->descriptor, settings->first_call}, 2)) {
        drivers_forget_relative_folders();
        drivers_prepare(&temp_files, &scratch);
        settings->scratch = path_is_folder(scratch.path.text) ? scratch.path.text : NULL;
        if (process_watch_signals(&temp_files, &ignored))
            server_run(settings);
    }
    temp_remove_all(&temp_files);
    process_exit(EXIT_SUCCESS);
}

/* Returns a connection to it, or -1. */
static int start_server(const SocketFolder *folder, const char *name, const Command *command,
                        pid_t *server)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    *server = fork();
    if (*server == 0)
        become_server(&(ServerSettings){folder, name, ends[1], command->device}, command);
    close(ends[1]);
    if (*server < 0)
        close(ends[0]);
    return *server < 0 ? -1 : ends[0];
}

static bool connect_in(const SocketFolder *folder, DeviceClient *client, const Command *command,
                       Error *error)
{
    SocketName name;
    if (!socket_name_for(command->device, &name, error))
        return false;
    pid_t server;
    int socket = socket_connect(folder, name.text, &server);
    if (socket < 0) {
        if (errno != ENOENT)
            unlinkat(folder->descriptor, name.text, 0); /* as a killed server leaves it */
        socket = start_server(folder, name.text, command, &server);
    }
    if (socket < 0)
        return fail(error, "cannot start a process: %s; free some memory or processes",
                    strerror(errno));
    client_open(client, socket, server, command->keep_warm);
    return true;
}

/* A limit is meant for this call. The server would escape it, or keep it for all later calls. */
static bool is_limited(void)
{
    struct rlimit time;
    return supervisor_is_needed() ||
           (getrlimit(RLIMIT_CPU, &time) == 0 && time.rlim_cur != RLIM_INFINITY);
}

void keep_warm_connect(DeviceClient *client, Command *command)
{
    if (is_limited()) {
        notes_add(&command->notes, NOTE_DETAIL, "the device is not kept warm under a ulimit");
        return;
    }
    SocketFolder folder;
    Error error;
    if (!socket_folder_open(&folder, true, &error) || !connect_in(&folder, client, command, &error))
        notes_add(&command->notes, NOTE_WARNING, "the device is not kept warm: %.900s",
                  error.message);
    socket_folder_close(&folder);
}

/* A server leaves when its socket is gone. The connection that closes wakes it to see that. */
static void end_server(const SocketFolder *folder, const char *name)
{
    pid_t server = 0;
    int socket = socket_connect(folder, name, &server);
    int process = socket < 0 ? -1 : (int)syscall(SYS_pidfd_open, server, 0);
    unlinkat(folder->descriptor, name, 0);
    if (socket >= 0)
        close(socket);
    if (process < 0)
        return;
    struct pollfd exited = {process, POLLIN, 0};
    if (poll(&exited, 1, GRACE_MILLISECONDS) == 0 && kill(server, SIGKILL) == 0)
        poll(&exited, 1, GRACE_MILLISECONDS);
    close(process);
}

void keep_warm_end(void)
{
    SocketFolder folder;
    Error ignored; /* no server runs without a folder of ours */
    DIR *listing = socket_folder_open(&folder, false, &ignored) ? opendir(folder.path.text) : NULL;
    for (const struct dirent *item; listing && (item = readdir(listing));)
        if (item->d_type == DT_SOCK || item->d_type == DT_UNKNOWN)
            end_server(&folder, item->d_name);
    if (listing)
        closedir(listing);
    socket_folder_close(&folder);
}
