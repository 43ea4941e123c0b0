/*
 * Gives each frame its own colour image, mask or pose. Every way in which the names could be read
 * is tried on all frames at once. The reading that serves most frames wins, and one that serves
 * nearly as many but disagrees with it stops the run. No frame's partner depends on a neighbour's.
 */
#pragma once

#include "base/notes.h"
#include "match/series.h"

#define MAX_TIME_DIFF_DEFAULT 0.02

typedef struct {
    char how[64];  /* as "by number 2 of the names" */
    double *found; /* for each frame: a file's index or a pose's label, or NaN */
    size_t matched;
    bool is_count; /* of files whose names differ but for a frame number */
    bool is_guess; /* it takes numbers for a clock's; it must serve more frames than any other */
    bool is_clock; /* its times are beyond doubt, so that a rival is only warned of */
    double per_second; /* of a trajectory's labels, where they are times; else 0 */
} Matching;

/* Zero all but the first three. It owns its readings. */
typedef struct {
    const Series *frames;
    const Series *files; /* the partners, or NULL where they are a trajectory's poses */
    const char *source;  /* what messages call the partners */
    Matching *matchings;
    size_t count;
} Join;

/* A new reading that serves no frame yet. It may move when the next is added. NULL on failure. */
Matching *join_add(Join *join, const char *how, const Column *column, Error *error);
void matching_set(Matching *matching, size_t frame, double found);
/* The most frames that a reading serves. */
size_t join_most_matched(const Join *join);
/* Leaves the winner in `best`, or NULL if no frame is served. Fails if two readings fit. */
bool join_choose(const Join *join, const Matching **best, Notes *notes, Error *error);
void join_free(Join *join);

/* Fills in a partner, or NULL, for each frame. `source` is as for a Join. */
bool join_files(const Series *frames, const Series *files, const char *source, double max_time_diff,
                const Entry **partners, Notes *notes, Error *error);
