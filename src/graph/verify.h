/* Aligns proposed pairs of key frames densely, and keeps as links those that then agree. */
#pragma once

#include "graph/pose_graph.h"

/* Where proposals come from, which sets how much a fit must prove. */
typedef enum {
    PROPOSED_BY_GIVEN,
    PROPOSED_BY_FEATURES,
    PROPOSED_BY_SHAPES,
    PROPOSED_BY_POSES
} Proposer;

/* It adds to `links`, and finishes the queue. */
bool verify_proposals(const KeyFrames *keys, const Proposals *proposals, Proposer proposer,
                      DeviceQueue *queue, Links *links, Error *error);
