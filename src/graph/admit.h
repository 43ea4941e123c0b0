/* Decides which verified matches enter the pose graph. */
#pragma once

#include "graph/pose_graph.h"

/* How far the poses of two key frames may have drifted apart along a path; both are in radians. */
double drift_bound(double path);

/*
 * Moves into the graph the candidates that join pieces beyond doubt, and those that close loops
 * within them. Candidates between pieces that are still apart stay, as later ones may settle them.
 */
bool admit_links(PoseGraph *graph, Links *candidates, Error *error);
