/* --rig: the frames of several cameras, one instant after another. All cameras stay open. */
#pragma once

#include "match/instants.h"
#include "plan/source_plan.h"
#include "plan/tree_settings.h"

typedef struct {
    ItemSettings own;
    SourcePlan frames;
    bool is_found; /* so this replaces its given pose: */
    Transform world_from_camera;
} RigCamera;

/* Closed when zeroed. It borrows the settings and the tree. */
typedef struct {
    const Settings *settings;
    RigCamera *cameras;
    size_t camera_count;
    Instants instants;
    FrameInfo *firsts; /* if each instant gets a file: its first frame, with that output */
    size_t total;      /* of the chosen instants if each gets a file, else of their frames */
    bool has_color;

    FrameInfo *frames; /* those that were given as parts of instants */
    size_t frame_count;
    size_t next; /* instant times `camera_count`, plus camera */
    StringPool strings;
} Rig;

/* Call rig_close whatever the result. */
bool rig_open(Rig *rig, const Settings *settings, const Tree *tree, Notes *notes, Error *error);
/* As plan_next. If each instant gets a file, the frame stands for a whole one. */
NextResult rig_next(Rig *rig, FrameInfo *frame, Notes *notes, Error *error);
/* Of the instants from `first` to before `end`, the one with most cameras; else the middle one. */
size_t rig_fullest_instant(const Rig *rig, size_t first, size_t end);
void rig_close(Rig *rig);
