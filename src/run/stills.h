/* Takes a few chosen frames of a plan as key frames, without odometry. */
#pragma once

#include "run/crew.h"
#include "run/tracking.h"

enum { STILLS_MAX = 3 * RIG_CAMERAS_MAX };

/* Zero it, and add the picks. It is large, so keep it on the heap. */
typedef struct {
    Pick picks[STILLS_MAX];      /* as for plan_pick */
    size_t instants[STILLS_MAX]; /* only frames of the same one are matched */
    size_t count;
    Tracking tracking;              /* a key frame's sequence is its place among the picks */
    RgbdCamera cameras[STILLS_MAX]; /* of the frames that could be read */
    const Listener *listener;       /* NULL, or who gets the frames' notes */
} Stills;

static inline void stills_add(Stills *stills, Pick pick, size_t instant)
{
    stills->picks[stills->count] = pick;
    stills->instants[stills->count++] = instant;
}

/* Adds the frames of a few instants of a rig, one camera after another. */
void stills_add_rig(Stills *stills, const Rig *rig);
/* A frame that cannot be read gives no key frame. Close `tracking` whatever the result. */
bool stills_take(Stills *stills, Crew *crew, Error *error);
