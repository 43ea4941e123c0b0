/* Temporary files and folders that must not outlive the process, even if a signal ends it. */
#pragma once

#include <pthread.h>

#include "base/path.h"

/* Owned by whoever made the file; it must stay in place while it is tracked. */
typedef struct TempFile {
    struct TempFile *next;
    Path path;
    bool is_shared;  /* a folder in which the user may save things: it is removed only if empty */
    time_t modified; /* if not 0, the file is removed only while this is its time */
} TempFile;

typedef struct {
    pthread_mutex_t lock;
    TempFile *first;
    int journal; /* if not 0, a pipe that is told of each item, as "+PATH" or "-PATH" and a NUL */
} TempFiles;

#define TEMP_FILES_INITIALIZER                                                                     \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                          \
    }

/*
 * Each makes something new at item->path, first replacing the "XXXXXX" it ends in, and tracks it.
 * No signal can fall between the two. They return -1 with errno set on failure.
 */
int temp_make_file(TempFiles *temp_files, TempFile *item); /* returns a descriptor */
int temp_make_link(TempFiles *temp_files, TempFile *item, const char *existing);
int temp_make_folder(TempFiles *temp_files, TempFile *item);

/* Tracks a file that is at item->path already, or soon will be. */
void temp_track(TempFiles *temp_files, TempFile *item);
/* From now on the file is the user's if it is written to. False, with errno set, on failure. */
bool temp_keep_if_changed(TempFiles *temp_files, TempFile *item);

/* Stops tracking the item and removes whatever is still at its path. */
void temp_remove(TempFiles *temp_files, TempFile *item);

/* Removes everything and lets nothing new be made: the process is about to end. */
void temp_remove_all(TempFiles *temp_files);
