/*
 * The frames that a run will convert: one source's, or those of a tree's recordings, one after
 * another, or a rig's. A tree's recording is opened when its turn comes, and closed once its frames
 * are released.
 */
#pragma once

#include "discover/tree.h"
#include "plan/rig.h"
#include "plan/spool.h"

typedef struct PlanPart PlanPart;

/* What the earlier passes have found for one of a tree's recordings. Nothing when zeroed. */
typedef struct {
    bool is_ruled;
    PoseRuling ruling;
    const char *problem; /* NULL, or why its poses are refused */
    FoundFocal focal;
} PlanRuling;

/* One frame, by its recording or camera and its place among all of that one's frames. */
typedef struct {
    size_t recording, frame;
} Pick;

/* Closed when zeroed. */
typedef struct {
    const Settings *settings;
    const Tree *tree;   /* may be NULL */
    Rig rig;            /* open if the tree is one */
    size_t total;       /* of the frames, unless `is_open_ended` */
    bool is_open_ended; /* true of a stream, and of a tree that is no rig */
    bool is_damaged;    /* a closed source lost data without any frame failing for it */
    StringPool damages; /* their messages */

    PlanPart *oldest, *newest; /* the open sources */
    size_t opened;             /* recordings so far */
    size_t given, released;    /* frames so far */
    bool knows_color, merges_color;
    bool has_landmark; /* for recordings that share a world: the first that any frame had */
    float landmark[3];
    PlanRuling *rulings; /* NULL, or one for each of the tree's items */
    StringPool problems;
    /* After plan_open, of a tree's recordings that share a scene: */
    bool lacks_poses;           /* none has any */
    bool has_colored_recording; /* only if they are tracked */
    Spool spool;
    const Pick *picks; /* NULL, or the only frames to give */
    size_t pick_count;
} Plan;

/* It borrows the settings, and the tree if there is one. Call plan_close whatever the result. */
bool plan_open(Plan *plan, const Settings *settings, const Tree *tree, Notes *notes, Error *error);
/*
 * May wait for a stream until `*stop`; `stop` may be NULL. What is wrong with one frame alone
 * becomes its `problem`, and a tree's recording that cannot be opened gives one such frame. A frame
 * lasts until it is released, and a stream's only as SOURCE_FRAMES_KEPT says.
 */
NextResult plan_next(Plan *plan, const atomic_bool *stop, FrameInfo *frame, Notes *notes,
                     Error *error);
/* Says that the first `count` frames are no longer in use. */
void plan_release(Plan *plan, size_t count);
/* True if any source so far, open or closed, lost data without any frame failing for it. */
bool plan_has_damage(const Plan *plan);
/* Closes all sources, which completes `damages`. */
void plan_end(Plan *plan);
/* Before the first frame: keeps from now on what can be read only once, so that plan_rewind works.
 */
void plan_start_spool(Plan *plan, TempFiles *temp_files);
/*
 * Before the first frame: lends the source of one recording, or NULL if it cannot be opened, which
 * its turn will report. That of a tree lasts until the next call. Then call plan_rewind.
 */
bool plan_lend_source(Plan *plan, size_t index, Source **source, Error *error);
/* Has a recording's poses read by the ruling, now if its source is open, and whenever it opens. */
bool plan_obey(Plan *plan, size_t index, PoseRuling ruling, Error *error);
/* Gives a recording's frames this focal length, likewise. A rig's cameras all get it. */
bool plan_set_focal(Plan *plan, size_t index, FoundFocal focal, Error *error);
/*
 * Has it give only these frames, which it borrows, until it is called with NULL. They are of a
 * rig's cameras, of the source that it has lent last, or of a complete spool.
 */
void plan_pick(Plan *plan, const Pick *picks, size_t count);
/* Between passes: has it borrow other settings. They may differ in the shard and the place. */
void plan_use_settings(Plan *plan, const Settings *settings);
/* Fails one of a tree's recordings with this error. In any other plan, it returns false. */
bool plan_refuse(Plan *plan, size_t index, Error *error);
/* Starts again from the first frame. A stream needs plan_start_spool for that. */
void plan_rewind(Plan *plan);
void plan_close(Plan *plan);

static inline size_t plan_count_recordings(const Plan *plan)
{
    return plan->tree ? plan->tree->count : 1;
}

/* True if some frames can be read only once. */
bool plan_needs_spool(const Plan *plan);
/* True if it is one recording, whose poses are a phone's own. */
bool plan_has_phone_poses(const Plan *plan);

/* True for a list that comes through a pipe. */
static inline bool plan_is_stream(const Plan *plan)
{
    return plan->is_open_ended && !plan->tree;
}

/* True if the frames of several recordings go into the same clouds. */
static inline bool plan_shares_world(const Plan *plan)
{
    return plan->rig.cameras || (plan->tree && plan->settings->output.product == PRODUCT_SCENE);
}
