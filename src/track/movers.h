/* Takes moving objects, such as people, out of a frame. See cl/track/movers.cl. */
#pragma once

#include "track/key_frames.h"

/* Working memory, for one frame in flight. Empty when zeroed. */
typedef struct {
    Witnesses witnesses;
    DeviceBuffer uploaded, marks;
} MoverScratch;

/*
 * For a prepared frame that has statuses, and that was tracked beside the key frame `key`. Any
 * thread may call it once the key frames are final. It only enqueues the
 * work; failures stay in the queue.
 */
void movers_drop(const DeviceFrame *frame, const KeyFrames *keys, int key,
                 const Transform *frame_from_key, MoverScratch *scratch);
void mover_scratch_free(MoverScratch *scratch);
