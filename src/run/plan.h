/* The frames that a run will convert, one at a time, each with its output, mask and pose. */
#pragma once

#include "run/guard.h"
#include "source/list_format.h"
#include "source/poses.h"

/* Its strings are borrowed. */
typedef struct {
    const char *depth, *color; /* one frame, */
    const char *folder;        /* or a recording, */
    const char *list;          /* or a list */
    const char *output;        /* a file for one frame or a merge, else a folder; may be NULL */
    const char *suffix;        /* of the outputs in that folder */
    const char *mask;          /* a file or a folder; may be NULL */
    const char *preview, *dump_folder; /* may be NULL */
    const char *other_inputs[4];       /* calibration files and the colour table, or NULL */
    bool merge, prints_json;
    bool reads_list_first; /* even from a pipe */
    bool camera_given, focal_given;
    PoseChoices poses;
    double max_time_diff;
    long first, end, step;
    long shard, shard_count;
} PlanChoices;

enum { PLAN_FRAMES_KEPT = 2048 };

/* Closed when zeroed. */
typedef struct {
    const PlanChoices *choices;
    Recording recording;
    ListReader list; /* stays open while lines are still to come from a pipe */
    Poses poses;
    Entries masks;
    Series mask_names;
    Guard guard;
    /* While a pipe is read: what was there before its frames, and the strings of earlier frames. */
    size_t lasting_inputs;
    StringPool lasting_strings, older_strings;
    size_t given_from_pipe;
    size_t passed; /* frames, chosen or not */
    size_t total;  /* of those chosen; 0 while unknown */
    bool has_given_frame, merges_color;
    Path last_searched; /* the folder in which a calibration was last looked for */
    bool has_warned_of_camera;
} Plan;

/* Call plan_close whatever the result. */
bool plan_open(Plan *plan, const PlanChoices *choices, Notes *notes, Error *error);
/*
 * May wait for a pipe, until `stop`. At the end frame->depth.path is NULL. A frame's strings last
 * until PLAN_FRAMES_KEPT more have been given.
 */
bool plan_next(Plan *plan, const atomic_bool *stop, FrameInfo *frame, Notes *notes, Error *error);
/* Starts again from the first frame. Not while a list is open. */
void plan_rewind(Plan *plan);
void plan_close(Plan *plan);

/* True if each frame gets a file of its own in a folder. */
static inline bool plan_is_batch(const PlanChoices *choices)
{
    return !choices->depth && !choices->merge;
}
