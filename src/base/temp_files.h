/* Temporary files and folders that must not outlive the process, even if a signal ends it. */
#pragma once

#include <pthread.h>

#include "base/path.h"

/* Owned by whoever made the file; it must stay in place while it is tracked. */
typedef struct LitterItem {
    struct LitterItem *next;
    Path path;
    bool is_shared;  /* a folder in which the user may save things: it is removed only if empty */
    time_t modified; /* if not 0, the file is removed only while this is its time */
} LitterItem;

typedef struct {
    pthread_mutex_t lock;
    LitterItem *first;
    int journal; /* if not 0, a pipe that is told of each item, as "+PATH" or "-PATH" and a NUL */
} Litter;

#define LITTER_INITIALIZER                                                                         \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                          \
    }

/*
 * Each makes something new at item->path, first replacing the "XXXXXX" it ends in, and tracks it.
 * No signal can fall between the two. They return -1 with errno set on failure.
 */
int litter_make_file(Litter *litter, LitterItem *item); /* returns a descriptor */
int litter_make_link(Litter *litter, LitterItem *item, const char *existing);
int litter_make_folder(Litter *litter, LitterItem *item);

/* Tracks a file that is at item->path already, or soon will be. */
void litter_track(Litter *litter, LitterItem *item);
/* From now on the file is the user's if it is written to. False, with errno set, on failure. */
bool litter_spare_if_changed(Litter *litter, LitterItem *item);

/* Stops tracking the item and removes whatever is still at its path. */
void litter_discard(Litter *litter, LitterItem *item);

/* Removes everything and lets nothing new be made: the process is about to end. */
void litter_sweep(Litter *litter);
