/* Atomic output: a file appears under its name complete, or not at all. */
#pragma once

#include <stddef.h>

#include "base/temp_files.h"

typedef enum {
    OUTPUT_CLOSED,
    OUTPUT_STREAM,  /* a pipe, a device or standard output: written in place */
    OUTPUT_UNNAMED, /* O_TMPFILE: unnamed until the commit, so even kill -9 leaves nothing */
    OUTPUT_NAMED /* a hidden temporary file: just before its rename, or without O_TMPFILE (NFS) */
} OutputState;

/* What has become of the file that an output replaces, while a commit may still be undone. */
typedef enum {
    OLD_FILE_NONE,
    OLD_FILE_LINKED,   /* `backup` is a hard link to it */
    OLD_FILE_NOT_KEPT, /* no link could be made, as on FAT */
    OLD_FILE_STRANDED  /* it could not be put back, so `backup` must stay */
} OldFile;

/* Closed when zeroed. It must not move while open. */
typedef struct {
    OutputState state;
    int descriptor;
    const char *label; /* borrowed: its name in messages */
    Path target;       /* the path with links followed */
    TempFiles *temp_files;
    TempFile temporary, backup;
    OldFile old_file;
} Output;

/* "-" is standard output. `path` is borrowed until the output is closed. */
bool output_open(Output *output, const char *path, TempFiles *temp_files, Error *error);
/* True if writing to `path`, which may be NULL, would replace an existing file. */
bool output_replaces_file(const char *path);
/* Call if `path` (or NULL) will not be written, so that a FIFO's reader sees end of file. */
void output_abandon(const char *path);
/* Opens scratch space on disk, to be copied into a real output and then closed. */
bool output_open_spool(Output *output, TempFiles *temp_files, Error *error);

bool output_write(Output *output, const void *data, size_t size, Error *error);
/* Overwrites the first bytes. Not for an OUTPUT_STREAM. */
bool output_rewrite_start(Output *output, const void *data, size_t size, Error *error);
bool output_append_spool(Output *output, const Output *spool, Error *error);

enum { OUTPUTS_TOGETHER_MAX = 7 };

/*
 * Gives all of the open files their names, or none. If a rename fails, the earlier ones are undone,
 * and the error names any that cannot be. A signal ends the process only before or after. It closes
 * the files, whatever the result.
 */
bool output_commit_together(Output *const *outputs, size_t count, Error *error);
/* The same for one file. */
bool output_commit(Output *output, Error *error);
/* Discards what was not committed. */
void output_close(Output *output);

/* Opens, writes and commits. */
bool output_save(const char *path, const void *data, size_t size, TempFiles *temp_files,
                 Error *error);
