#include "graph/pose_graph.h"

/*
 * A fit takes its pixels' errors as independent. A lens, a shutter and a depth sensor bend whole
 * images alike, so a link counts one pixel in this many.
 */
#define PIXELS_PER_ERROR 400.0
/* No link is surer than this. */
#define DEVIATION_MIN_RADIANS 5e-4
/* What the motion model knows of a motion that nothing measured. */
#define BRIDGE_DEVIATION_RADIANS 0.03

Link link_make(KeyPair pair, const Transform *frame_from_model, const Spectrum *information,
               double depth)
{
    Link link = {.pair = pair,
                 .frame_from_model = *frame_from_model,
                 .size = motion_size(frame_from_model, depth)};
    /* Two views from nearly one place are bent alike, so their errors cancel. */
    double spread = (1 + pow(link.size / KEY_FRAME_SPACING_RADIANS, 2)) / 2;
    Spectrum own = *information;
    for (int i = 0; i < DOF; i++) {
        double value = fmax(own.values[i], 0);
        own.values[i] = value / spread / (PIXELS_PER_ERROR + value * pow(DEVIATION_MIN_RADIANS, 2));
    }
    symmetric_add_spectrum(&link.information, &own);
    return link;
}

void link_add_bridge(Link *link)
{
    for (int i = 0; i < DOF; i++)
        link->information.m[i][i] += pow(BRIDGE_DEVIATION_RADIANS, -2);
}

static void join_pieces(PoseGraph *graph, const Link *link)
{
    const KeyNode *model = &graph->nodes[link->pair.model],
                  *frame = &graph->nodes[link->pair.frame];
    Transform frames_from_model =
        transform_compose(&frame->world_from_key, &link->frame_from_model);
    Transform kept_from_moved = motion_beyond(&frames_from_model, &model->world_from_key);
    int kept = frame->piece, moved = model->piece;
    if (moved < kept) {
        kept_from_moved = transform_inverse(&kept_from_moved);
        kept = model->piece;
        moved = frame->piece;
    }
    for (KeyNode *node = graph->nodes + moved; node < graph->nodes + graph->count; node++) {
        if (node->piece == moved) {
            Transform rounded = transform_compose(&kept_from_moved, &node->world_from_key);
            node->world_from_key =
                transform_times(&rounded, 1); /* or rounding errors would add up */
            node->piece = kept;
        }
    }
}

bool pose_graph_add(PoseGraph *graph, Link link, Error *error)
{
    KeyNode *model = &graph->nodes[link.pair.model], *frame = &graph->nodes[link.pair.frame];
    for (int i = model->first_link; i != NO_LINK;) {
        Link *old = &graph->links.items[i];
        if (old->pair.model == link.pair.model && old->pair.frame == link.pair.frame) {
            old->frame_from_model = link.frame_from_model;
            old->information = link.information;
            return true;
        }
        i = old->next[old->pair.frame == link.pair.model];
    }
    link.next[0] = model->first_link;
    link.next[1] = frame->first_link;
    if (!ARRAY_APPEND(graph->links.items, graph->links.count, error, link))
        return false;
    model->first_link = frame->first_link = (int)graph->links.count - 1;
    if (model->piece != frame->piece)
        join_pieces(graph, &link);
    return true;
}

static bool add_odometry(PoseGraph *graph, int own, Error *error)
{
    const KeyFrame *key = &graph->keys->items[own];
    if (!key->is_linked || graph->nodes[own].has_odometry)
        return true;
    graph->nodes[own].has_odometry = true;
    Link link = link_make((KeyPair){key->parent, own}, &key->key_from_parent, &key->information,
                          graph->keys->items[key->parent].depth);
    link_add_bridge(&link);
    return pose_graph_add(graph, link, error);
}

bool pose_graph_add_node(PoseGraph *graph, double depth, Error *error)
{
    size_t queued = graph->count;
    KeyNode node = {.world_from_key = transform_identity(),
                    .piece = (int)graph->count,
                    .depth = depth,
                    .first_link = NO_LINK};
    return ARRAY_APPEND(graph->queue, queued, error, 0) &&
           ARRAY_APPEND(graph->nodes, graph->count, error, node);
}

bool pose_graph_extend(PoseGraph *graph, Error *error)
{
    /* The tracker may since have bridged a stretch, and linked the key frames in it. */
    size_t first = graph->count > BRIDGE_FRAMES_MAX ? graph->count - BRIDGE_FRAMES_MAX : 0;
    for (size_t key = first; key < graph->keys->count; key++) {
        if (key == graph->count &&
            !pose_graph_add_node(graph, graph->keys->items[key].depth, error))
            return false;
        if (!add_odometry(graph, (int)key, error))
            return false;
    }
    return true;
}

void pose_graph_reach(PoseGraph *graph, int from, int hops_max)
{
    KeyNode *nodes = graph->nodes;
    for (size_t i = 0; i < graph->count; i++)
        nodes[i].hops = -1;
    nodes[from].hops = 0;
    nodes[from].path = 0;
    graph->queue[0] = from;
    for (int at = 0, end = 1; at < end && nodes[graph->queue[at]].hops < hops_max; at++) {
        int own = graph->queue[at];
        for (int i = nodes[own].first_link; i != NO_LINK;) {
            const Link *link = &graph->links.items[i];
            int other = link->pair.model + link->pair.frame - own;
            i = link->next[own == link->pair.frame];
            if (nodes[other].hops >= 0)
                continue;
            nodes[other].hops = nodes[own].hops + 1;
            nodes[other].path = nodes[own].path + link->size;
            graph->queue[end++] = other;
        }
    }
}

void pose_graph_free(PoseGraph *graph)
{
    free(graph->nodes);
    free(graph->links.items);
    free(graph->queue);
}
