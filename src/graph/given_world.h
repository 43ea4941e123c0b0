/* Ties a pose graph to the poses that its frames came with. */
#pragma once

#include "graph/pose_graph.h"

/* There is none when it is zeroed. */
typedef struct {
    bool is_known;
    int node; /* it stands where one key frame was given to be */
    Transform world_from_node;
} GivenWorld;

/* Joins the pieces that follow each other by their given poses, where those are trusted. */
bool given_bridge_pieces(PoseGraph *graph, Error *error);
/*
 * Adds a node for the given poses' world, and solves the graph with it; no key frame may be added
 * later. It joins `piece`, and any other with a trusted pose. Without given poses it does nothing.
 */
bool given_find_world(PoseGraph *graph, int piece, GivenWorld *world, Error *error);
