/* Solves all poses of a graph together. */
#pragma once

#include "graph/pose_graph.h"

/* Each piece's first key frame stays where it is. A link that the others contradict is outvoted. */
bool pose_graph_solve(PoseGraph *graph, Error *error);
