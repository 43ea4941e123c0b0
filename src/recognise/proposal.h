/* Motions between key frames that their features or their shapes suggest. */
#pragma once

#include <stdlib.h>

#include "base/array.h"
#include "recognise/layout.h"
#include "track/key_frames.h"

/* Two proposals for a pair are the same if they differ by less. */
#define SAME_PROPOSAL_RADIANS 0.15

typedef struct {
    KeyPair pair;
    Transform frame_from_model;
    int features; /* the matched ones that agree with it; 0 if it does not come from any */
} Proposal;

/* Each is empty when zeroed. Its owner frees `items`. */
typedef struct {
    KeyPair *items;
    size_t count;
} KeyPairs;

/* A pair's proposals follow each other, the best first. */
typedef struct {
    Proposal *items;
    size_t count;
} Proposals;

/* An attempt to align a pair's frame with its model, from pyramid level `level`. */
static inline Attempt pair_attempt(const KeyFrames *keys, KeyPair pair,
                                   const Transform *frame_from_model, int level)
{
    Attempt attempt =
        key_frames_attempt(keys, pair.model, &keys->items[pair.frame].pyramid, frame_from_model);
    attempt.level = level;
    return attempt;
}

/* Both add to `proposals`, and finish the queue. `features` has those of each key frame. */
bool propose_by_features(const KeyFrames *keys, const Features *features, const KeyPairs *pairs,
                         DeviceQueue *queue, int threads, Proposals *proposals, Error *error);
bool propose_by_shapes(const KeyFrames *keys, const KeyPairs *pairs, DeviceQueue *queue,
                       Proposals *proposals, Error *error);
