/* Takes moving objects, such as people, out of a frame. See cl/track/movers.cl. */
#pragma once

#include "track/key_frames.h"

/*
 * For a prepared frame that has statuses, and that was tracked beside the key frame `key`. Any
 * thread may call it once the key frames are final. `marks` is working memory. It only enqueues the
 * work; failures stay in the queue.
 */
void movers_drop(const DeviceFrame *frame, const KeyFrames *keys, int key,
                 const Transform *frame_from_key, DeviceBuffer *marks);
