/*
 * Each given pose is a link from one more node, the world, to its key frame. A first solution with
 * very weak links shows how far the given poses are off, and they then get that as their deviation.
 * So good ones keep a long walk from drifting, and rough ones only say where the scene lies.
 */
#include "graph/given_world.h"

#include "base/vector.h"
#include "graph/solve.h"
#include "text/number.h"

/* The poses are weighed again while that leaves less than this share of their median change. */
enum { REWEIGHTINGS_MAX = 4 };
#define SETTLED_FRACTION 0.75
/* This makes the links of the first solution very weak. */
#define FIRST_DEVIATION_RADIANS 1.0
#define DEVIATION_MIN_RADIANS 1e-3
/* A rig has too few links to drift, so its calibration must not pull its clouds apart. */
#define RIG_LEEWAY 3
/* Half a degree: how well a phone in the hand knows gravity. */
#define GRAVITY_DEVIATION_RADIANS 0.009
/* The camera that defines the world stays where it is. */
#define ORIGIN_DEVIATION_RADIANS 1e-5

bool given_bridge_pieces(PoseGraph *graph, Error *error)
{
    for (int key = 1; (size_t)key < graph->count; key++) {
        KeyPair pair = {key - 1, key};
        Transform given;
        if (pose_graph_connects(graph, pair) ||
            !key_frames_trust_given(graph->keys, key - 1, key) ||
            !pose_graph_given_motion(graph, pair, &given))
            continue;
        Link link = link_make(pair, &given, &(Spectrum){0}, pose_graph_depth(graph, pair));
        link_add_bridge(&link);
        graph->nodes[key].is_bridged = true;
        if (!pose_graph_add(graph, link, error))
            return false;
    }
    return true;
}

/* How far given poses are off, in radians. */
typedef struct {
    double rotation, translation;
} Deviations;

static Symmetric information_of(const GivenPose *given, Deviations deviations)
{
    const Transform *pose = &given->world_from_camera;
    double up[3] = {0};
    for (int i = 0; i < 9; i++)
        up[i % 3] += pose->m[i / 3][i % 3] * given->up[i / 3];
    Symmetric information = {0};
    for (int i = 0; i < DOF; i++) {
        double deviation =
            fmax(i < 3 ? deviations.rotation : deviations.translation, DEVIATION_MIN_RADIANS);
        information.m[i][i] =
            pow(given_is_origin(given) ? ORIGIN_DEVIATION_RADIANS : deviation, -2);
    }
    /* Gravity holds the turns about the two horizontal axes. */
    for (int i = 0; i < 9 && vector_length(up) > 0; i++)
        information.m[i / 3][i % 3] +=
            ((i / 3 == i % 3) - up[i / 3] * up[i % 3]) * pow(GRAVITY_DEVIATION_RADIANS, -2);
    return information;
}

static bool is_tied(const PoseGraph *graph, int key, int member)
{
    const GivenPose *given = &graph->keys->items[key].given;
    return given->is_trusted ||
           (given->is_known && pose_graph_connects(graph, (KeyPair){key, member}));
}

static Transform given_from_node(const PoseGraph *graph, const GivenWorld *world, int key)
{
    return motion_between(&graph->keys->items[key].given.world_from_camera,
                          &world->world_from_node);
}

static Deviations change_of(const PoseGraph *graph, const GivenWorld *world, int key)
{
    KeyPair pair = {world->node, key};
    Transform posed = pose_graph_motion(graph, pair), given = given_from_node(graph, world, key);
    Transform change = motion_beyond(&posed, &given);
    return (Deviations){transform_angle(&change),
                        transform_distance(&change) / pose_graph_depth(graph, pair)};
}

static bool find_median_change(const PoseGraph *graph, const GivenWorld *world, int member,
                               Deviations *median, Error *error)
{
    size_t count = 0;
    double *rotations = calloc(2 * graph->count, sizeof *rotations);
    if (!rotations)
        return fail_memory(error);
    double *translations = rotations + graph->count;
    for (int key = 0; key < world->node; key++) {
        if (!is_tied(graph, key, member))
            continue;
        Deviations own = change_of(graph, world, key);
        rotations[count] = own.rotation;
        translations[count++] = own.translation;
    }
    *median = (Deviations){numbers_median(rotations, count), numbers_median(translations, count)};
    free(rotations);
    return true;
}

/* `median` is NULL at first. A pose that is further off than the others counts for less. */
static bool tie_and_solve(PoseGraph *graph, const GivenWorld *world, int member,
                          const Deviations *median, Error *error)
{
    double leeway = graph->keys->is_rig ? RIG_LEEWAY : 1;
    for (int key = 0; key < world->node; key++) {
        if (!is_tied(graph, key, member))
            continue;
        Deviations deviations = {FIRST_DEVIATION_RADIANS, FIRST_DEVIATION_RADIANS};
        if (median) {
            Deviations own = change_of(graph, world, key);
            deviations = (Deviations){leeway * hypot(median->rotation, own.rotation),
                                      leeway * hypot(median->translation, own.translation)};
        }
        Link link = {.pair = {world->node, key},
                     .frame_from_model = given_from_node(graph, world, key),
                     .information = information_of(&graph->keys->items[key].given, deviations)};
        if (!pose_graph_add(graph, link, error))
            return false;
    }
    return pose_graph_solve(graph, error);
}

bool given_find_world(PoseGraph *graph, int piece, GivenWorld *world, Error *error)
{
    int first = 0, count = (int)graph->count;
    while (first < count && !is_tied(graph, first, piece))
        first++;
    if (first == count)
        return true;
    const KeyFrame *key = &graph->keys->items[first];
    *world = (GivenWorld){
        .is_known = true, .node = count, .world_from_node = key->given.world_from_camera};
    bool ok = pose_graph_add_node(graph, key->depth, error) &&
              tie_and_solve(graph, world, piece, NULL, error);
    Deviations median, last = {INFINITY, INFINITY};
    for (int round = 0; ok && round < REWEIGHTINGS_MAX; round++) {
        ok = find_median_change(graph, world, piece, &median, error);
        if (!ok || median.rotation + median.translation >
                       SETTLED_FRACTION * (last.rotation + last.translation))
            break;
        ok = tie_and_solve(graph, world, piece, &median, error);
        last = median;
    }
    return ok;
}
