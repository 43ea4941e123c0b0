/*
 * Gives each frame its partner: a colour image, mask or pose. Each way to match them (by name, by
 * time, by frame number) is tried on all frames at once, and gives a Matching. The one that matches
 * most frames wins; if another matches nearly as many but disagrees, the run stops. Files are not
 * paired by position, so a missing one does not shift the rest. Messages call a Matching a reading.
 */
#pragma once

#include "base/notes.h"
#include "match/series.h"

/* Seconds. Chosen between half a frame period and a whole one, at 30 frames per second. */
#define MAX_TIME_DIFF_DEFAULT 0.02

typedef struct {
    char how[64];         /* for messages: "by time (number 2 in the names)" */
    double *found;        /* for each frame: a file's index or a pose's label, or NaN */
    size_t matched;       /* how many frames have a partner */
    bool by_frame_number; /* it pairs files whose names share only a frame number */
    bool is_guess;        /* it assumes that numbers are times in an unknown unit; it loses ties */
    bool has_trusted_times; /* it uses clear timestamps, so it wins a conflict, with a warning */
    double per_second;      /* label units per second, if pose labels are times; else 0 */
} Matching;

/* Set the first three members, which are borrowed, and zero the rest. It owns its matchings. */
typedef struct {
    const Series *frames;
    const Series *files; /* the partners, or NULL where they are a trajectory's poses */
    const char *source;  /* what messages call the partners */
    Matching *matchings;
    size_t count;
} Join;

/* Adds an empty matching; NULL on failure. The pointer is valid until the next join_add. */
Matching *join_add(Join *join, const char *how, const Column *column, Error *error);
void matching_set(Matching *matching, size_t frame, double found);
/* The largest `matched` of any matching. */
size_t join_most_matched(const Join *join);
/* Sets `best` to the winner, or to NULL if no frame is matched. Fails on an unresolved conflict. */
bool join_choose(const Join *join, const Matching **best, Notes *notes, Error *error);
void join_free(Join *join);

/* Sets partners[i] to frame i's entry in `files`, or NULL. `source` names the files in messages. */
bool join_files(const Series *frames, const Series *files, const char *source, double max_time_diff,
                const Entry **partners, Notes *notes, Error *error);
