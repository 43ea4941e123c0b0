#include "video/ffmpeg.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/path.h"
#include "text/roles.h"

enum { ARGUMENTS_MAX = 64, SIDE_DESCRIPTOR = 3 };

/* ffmpeg's name for the file's format, or NULL. */
static const char *demuxer_of(const char *path)
{
    char start[16384] = {0};
    size_t size = file_peek(path, start, sizeof start);
    if (starts_with(start, "\x1A\x45\xDF\xA3")) {
        /* An Azure Kinect's depth track has this name and this codec. */
        bool has_depth = memmem(start, size, "DEPTH", 5) || memmem(start, size, "b16g", 4);
        return has_depth ? NULL : "matroska";
    }
    if (starts_with(start, "RIFF") && starts_with(start + 8, "AVI "))
        return "avi";
    /* HEIC photos start as MP4 does, and a damaged MP4 may start with anything. */
    bool is_mov = starts_with(start + 4, "ftyp")
                      ? !name_has_role(path, AS_SUFFIX, NAMED_UNSUPPORTED_IMAGE)
                      : words_match_suffix(path, "mp4|mov|m4v") && path_is_file(path);
    return is_mov ? "mov" : NULL;
}

bool video_is_file(const char *path)
{
    return !name_has_role(path, AS_SUFFIX, NAMED_IMAGE) && demuxer_of(path);
}

static const char **append(const char **end, const char *const *options)
{
    while (*options)
        *end++ = *options++;
    return end;
}

/* Returns the stream, or NULL with errno set. It takes the descriptor in either case. */
static FILE *open_stream(int descriptor)
{
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!stream && descriptor >= 0)
        close(descriptor);
    return stream;
}

/* Returns 0 or an errno value. */
static int spawn(Ffmpeg *ffmpeg, const char *const *arguments)
{
    int output[2] = {-1, -1}, side[2] = {-1, -1}, cause = 0;
    /* A pipe's two ends copy under one lock, so on many cores a socket carries frames faster. */
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, output) == 0)
        ffmpeg->output = open_stream(output[0]);
    ffmpeg->side = pipe2(side, O_CLOEXEC) == 0 ? open_stream(side[0]) : NULL;
    ffmpeg->log = open_stream(memfd_create("ffmpeg", MFD_CLOEXEC));
    if (ffmpeg->output && ffmpeg->side && ffmpeg->log) {
        /* A larger buffer lets it decode further ahead. It works at any size, so this may fail. */
        (void)setsockopt(output[1], SOL_SOCKET, SO_SNDBUF, &(int){4 * MEBIBYTE}, sizeof(int));
        const Redirection redirections[] = {{output[1], STDOUT_FILENO},
                                            {fileno(ffmpeg->log), STDERR_FILENO},
                                            {side[1], SIDE_DESCRIPTOR}};
        cause =
            child_start(arguments, redirections, COUNT_OF(redirections), true, &ffmpeg->process);
    } else {
        cause = errno;
    }
    ffmpeg->process = cause ? 0 : ffmpeg->process;
    if (output[1] >= 0)
        close(output[1]);
    if (side[1] >= 0)
        close(side[1]);
    return cause;
}

bool ffmpeg_start(Ffmpeg *ffmpeg, const char *path, const char *const *input_options,
                  const char *const *output_options, Error *error)
{
    const char *demuxer = demuxer_of(path);
    *ffmpeg = (Ffmpeg){.demuxer = demuxer};
    Path url;
    if (!demuxer)
        return fail(error, "%s: it is no MP4, QuickTime, AVI or Matroska video; copy it again",
                    path);
    if (!path_format(&url, error, "file:%s", path))
        return false;
    const char *arguments[ARGUMENTS_MAX] = {0}, **end = arguments;
    // clang-format off
    end = append(end, (const char *[]){"ffmpeg", "-nostdin", "-loglevel", "error", "-copyts",
                                       "-protocol_whitelist", "file", "-f", demuxer, NULL});
    /* Frames that an edit list hides are then kept, with times before 0. */
    if (strcmp(demuxer, "mov") == 0)
        end = append(end, (const char *[]){"-advanced_editlist", "0", NULL});
    end = append(end, input_options);
    end = append(end, (const char *[]){"-i", url.text, "-map", "0:V:0", NULL});
    // clang-format on
    *append(end, output_options) = "pipe:1";
    int cause = spawn(ffmpeg, arguments);
    if (cause == ENOENT)
        return fail(error,
                    "%s: reading a video needs the ffmpeg program; install the package ffmpeg",
                    path);
    return cause == 0 || fail_fatally(error, "%s: cannot start ffmpeg: %s; check that it runs",
                                      path, strerror(cause));
}

/* A line names its origin, as in "[h264 @ 0x55d0c8] error while decoding MB 7 3", or has none. */
static void read_log(const Ffmpeg *ffmpeg, FfmpegOutcome *outcome)
{
    char line[PATH_MAX + sizeof outcome->complaint];
    if (fseek(ffmpeg->log, 0, SEEK_SET) != 0)
        return;
    while (fgets(line, sizeof line, ffmpeg->log)) {
        char *text = line;
        outcome->is_file_damaged |=
            *line == '[' ? starts_with(line + 1, ffmpeg->demuxer) || starts_with(line, "[in#")
                         : *line != ' ';
        for (char *end; *text == '[' && (end = strstr(text, "] "));)
            text = end + 2;
        if (starts_with(text, "file:") && strstr(text, ": "))
            text = strstr(text, ": ") + 2;
        if (!*outcome->complaint)
            snprintf(outcome->complaint, sizeof outcome->complaint, "%.*s",
                     (int)strcspn(text, "\n"), text);
    }
}

FfmpegOutcome ffmpeg_end(Ffmpeg *ffmpeg)
{
    FfmpegOutcome outcome = {0};
    int status;
    if (ffmpeg->process) {
        if (!feof(ffmpeg->output))
            kill(ffmpeg->process, SIGKILL);
        outcome.is_file_damaged = !child_wait(ffmpeg->process, &status) || status != 0;
        read_log(ffmpeg, &outcome);
    }
    if (!*outcome.complaint)
        strcpy(outcome.complaint, "frames are missing");
    FILE *streams[] = {ffmpeg->output, ffmpeg->side, ffmpeg->log};
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (streams[i])
            (void)fclose(streams[i]); /* nothing was written through it */
    *ffmpeg = (Ffmpeg){0};
    return outcome;
}
