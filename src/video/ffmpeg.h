/*
 * One run of the ffmpeg program on a video file. It is told the file's format and may open only
 * local files, so no playlist or link inside a file can lead it elsewhere.
 */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"

/* Not running when zeroed. It owns the process and the streams. */
typedef struct {
    pid_t process;
    const char *demuxer; /* static */
    FILE *output;        /* what it writes to pipe:1 */
    FILE *side;          /* what it writes to pipe:3 */
    FILE *log;
} Ffmpeg;

typedef struct {
    bool is_file_damaged; /* it failed, or logged an error that did not come from a codec */
    char complaint[160];  /* the first error that it logged, or else a general one */
} FfmpegOutcome;

/* True for an MP4, QuickTime, AVI or Matroska file, but not for a recording of depth in one. */
bool video_is_file(const char *path);

/* Both lists of options end with NULL. Call ffmpeg_end whatever the result. */
bool ffmpeg_start(Ffmpeg *ffmpeg, const char *path, const char *const *input_options,
                  const char *const *output_options, Error *error);
/* Waits for the process if its output has ended, and otherwise kills it. */
FfmpegOutcome ffmpeg_end(Ffmpeg *ffmpeg);
