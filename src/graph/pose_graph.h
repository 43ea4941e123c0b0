/* The key frames' poses, and the measured motions that link them. */
#pragma once

#include "recognise/proposal.h"

enum { NO_LINK = -1 };

typedef struct {
    KeyPair pair;
    Transform frame_from_model;
    Symmetric information; /* of a Twist in the frame's axes, at the model's depth */
    double size;           /* of that motion, in radians */
    double strength;       /* how much speaks for it, about as a count of matched features */
    bool has_twins;        /* the same views are to be had elsewhere, as from across a plain box */
    int next[2];           /* in a graph: the next link of its model, and of its frame */
} Link;

/* Empty when zeroed. Its owner frees `items`. */
typedef struct {
    Link *items;
    size_t count;
} Links;

typedef struct {
    Transform world_from_key; /* each piece has a world of its own */
    int piece;                /* the first key frame of those that links connect with this one */
    double depth;             /* its key frame's */
    int first_link;
    bool has_odometry; /* the link from its parent is in the graph */
    bool is_bridged;   /* only their given poses link it with the key frame before it */
    /* From the last pose_graph_reach, along a path of the fewest links: */
    int hops;    /* -1 if it was not reached */
    double path; /* in radians */
} KeyNode;

/* Empty when zeroed but for `keys`, which it borrows. */
typedef struct {
    const KeyFrames *keys;
    KeyNode *nodes; /* one for each key frame, and at last perhaps one for the given poses' world */
    size_t count;
    Links links;
    int *queue; /* working memory, as long as `nodes` */
} PoseGraph;

/* `information` is that of a Fit, and `depth` is the model's. */
Link link_make(KeyPair pair, const Transform *frame_from_model, const Spectrum *information,
               double depth);

/* Adds what a motion model or a given pose knows of a motion that nothing may have measured. */
void link_add_bridge(Link *link);

bool pose_graph_add_node(PoseGraph *graph, double depth, Error *error);
/* Adds the key frames that it lacks, with the links of their odometry. */
bool pose_graph_extend(PoseGraph *graph, Error *error);
/*
 * It replaces any link of the same pair. If it joins two pieces, the later one moves into the world
 * of the earlier.
 */
bool pose_graph_add(PoseGraph *graph, Link link, Error *error);
/* Fills in each node's `hops` and `path` from one key frame, up to so many hops. */
void pose_graph_reach(PoseGraph *graph, int from, int hops_max);
void pose_graph_free(PoseGraph *graph);

static inline bool pairs_have_same_keys(KeyPair a, KeyPair b)
{
    return (a.model == b.model && a.frame == b.frame) || (a.model == b.frame && a.frame == b.model);
}

/* What the poses make of a pair's frame_from_model. */
static inline Transform pose_graph_motion(const PoseGraph *graph, KeyPair pair)
{
    return motion_between(&graph->nodes[pair.frame].world_from_key,
                          &graph->nodes[pair.model].world_from_key);
}

/* What the given poses make of it. False unless both key frames have one. */
static inline bool pose_graph_given_motion(const PoseGraph *graph, KeyPair pair,
                                           Transform *frame_from_model)
{
    const KeyFrame *keys = graph->keys->items;
    return given_motion(&keys[pair.frame].given, &keys[pair.model].given, frame_from_model);
}

static inline bool pose_graph_connects(const PoseGraph *graph, KeyPair pair)
{
    return graph->nodes[pair.model].piece == graph->nodes[pair.frame].piece;
}

static inline double pose_graph_depth(const PoseGraph *graph, KeyPair pair)
{
    return graph->nodes[pair.model].depth;
}
