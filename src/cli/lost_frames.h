/* Keeps count of where --track was lost, for the summary. */
#pragma once

#include "cli/describe.h"
#include "source/kind.h"

enum { LOST_STRETCHES_SHOWN = 6 };

/* Empty when zeroed. */
typedef struct {
    size_t frames, tracked, lost;
    size_t stretch_count; /* it goes on counting past those that are kept */
    struct {
        long first, last; /* as --frames counts */
    } stretches[LOST_STRETCHES_SHOWN];
    bool was_lost;       /* the newest frame was lost */
    long lost_since;     /* the first frame of the newest lost stretch */
    bool has_recordings; /* several, so that no number names a frame */
    Phrase first_reason;
} LostFrames;

/* Call it for every frame, in order. */
void lost_frames_add(LostFrames *lost, const FrameReport *report, const FrameSelection *chosen);
/* "tracked 95 of 100 frames, lost at 20-23, 70" */
Phrase lost_frames_summary(const LostFrames *lost);
/* Logs the error that too much of the recording was lost. */
void lost_frames_explain(const LostFrames *lost);
