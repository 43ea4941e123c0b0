/* The host's part of global registration, against exact geometry. */
#include <stdlib.h>

#include "graph/admit.h"
#include "graph/solve.h"
#include "recognise/consensus.h"

#include "fixture.h"

enum { KEYS = 60 };
#define RADIUS 10.0

/* From -1 to 1. */
static double random_number(void)
{
    static unsigned short seed[3] = {4, 5, 6};
    return 2 * erand48(seed) - 1;
}

static Transform random_motion(double size)
{
    Twist twist;
    for (int i = 0; i < DOF; i++)
        twist.along[i] = size * random_number();
    return motion_of(&twist, 1);
}

static void test_a_spectrum_solves_the_eigenvalue_equation(void **state)
{
    (void)state;
    for (int size = 2; size <= SYMMETRIC_SIZE_MAX; size++) {
        Symmetric matrix = {0}, rebuilt = {0};
        for (int i = 0; i < size; i++)
            for (int k = 0; k <= i; k++)
                matrix.m[i][k] = matrix.m[k][i] = random_number();
        Spectrum spectrum = spectrum_of(matrix, size);
        symmetric_add_spectrum(&rebuilt, &spectrum);
        for (int n = 0; n < size; n++) {
            assert_true(n == 0 || spectrum.values[n - 1] <= spectrum.values[n]);
            for (int i = 0; i < size; i++) {
                double product = 0;
                for (int k = 0; k < size; k++)
                    product += matrix.m[i][k] * spectrum.vectors[n][k];
                assert_near(product, spectrum.values[n] * spectrum.vectors[n][i], 1e-12);
                assert_near(rebuilt.m[n][i], matrix.m[n][i], 1e-12);
            }
        }
    }
}

/* Of 150 matches, 15 follow one motion and 10 another. The rest lead anywhere. */
static void test_the_consensus_finds_a_motion_and_then_its_rival(void **state)
{
    (void)state;
    Transform motions[2] = {random_motion(1), random_motion(1)}, found;
    PointMatch matches[MATCHES_MAX];
    size_t count = 150;
    for (size_t n = 0; n < count; n++) {
        Transform motion = n % 10 == 3 ? motions[0] : n % 15 == 1 ? motions[1] : random_motion(2);
        float point[3], moved[3];
        for (int i = 0; i < 3; i++)
            point[i] = (float)random_number();
        transform_apply(&motion, point, 1, moved);
        matches[n] =
            (PointMatch){{point[0], point[1], point[2]}, {moved[0], moved[1], moved[2]}, 0.02};
    }
    assert_int_equal(consensus_take(matches, &count, &found), 15);
    assert_true(motion_gap(&found, &motions[0], 1) < 1e-5);
    assert_int_equal(consensus_take(matches, &count, &found), 10);
    assert_true(motion_gap(&found, &motions[1], 1) < 1e-5);
    assert_int_equal(consensus_take(matches, &count, &found), 0);
}

/* A walk round a circle. Each key frame faces along it. */
static Transform true_pose(int key)
{
    double angle = 2 * M_PI * key / KEYS;
    return motion_of(&(Twist){{0, angle, 0, 1 - cos(angle), 0, sin(angle)}}, RADIUS);
}

static Spectrum sure_information(void)
{
    Spectrum information = {.size = DOF};
    for (int i = 0; i < DOF; i++) {
        information.values[i] = 1e8;
        information.vectors[i][i] = 1;
    }
    return information;
}

/* A match of two key frames, which takes the frame for the one at `place`. */
static Link match(int model, int frame, int place, double strength)
{
    Transform from = true_pose(model), to = true_pose(place), motion = motion_between(&to, &from);
    Spectrum information = sure_information();
    Link link = link_make((KeyPair){model, frame}, &motion, &information, 2);
    link.strength = strength;
    return link;
}

/* Odometry turns too far by `bias` radians at each step, and is lost at key frame `lost`. */
static PoseGraph walk(double bias, int lost)
{
    static KeyFrame items[KEYS];
    static KeyFrames keys = {.items = items, .count = KEYS};
    for (int key = 0; key < KEYS; key++) {
        Transform step = match(key - 1, key, key, 0).frame_from_model;
        Transform drift = motion_of(&(Twist){{0, bias}}, 1);
        bool is_linked = key > 0 && key != lost;
        items[key] = (KeyFrame){.depth = 2,
                                .parent = is_linked ? key - 1 : NO_KEY,
                                .is_linked = is_linked,
                                .key_from_parent = transform_compose(&drift, &step),
                                .information = sure_information()};
    }
    PoseGraph graph = {.keys = &keys};
    assert_true(pose_graph_extend(&graph, &(Error){0}));
    return graph;
}

static double worst_error(const PoseGraph *graph)
{
    double worst = 0;
    for (int key = 0; key < KEYS; key++) {
        Transform truth = true_pose(key),
                  error = motion_between(&truth, &graph->nodes[key].world_from_key);
        worst = fmax(worst, transform_distance(&error));
    }
    return worst;
}

static void admit_and_solve(PoseGraph *graph, Link *links, size_t count)
{
    assert_true(admit_links(graph, &(Links){links, count}, &(Error){0}));
    assert_true(pose_graph_solve(graph, &(Error){0}));
}

/* One loop is of a place a sixth of the circle away, and one is a step off, which drift could
 * explain. */
static void test_loops_take_out_drift_and_wrong_ones_do_not_count(void **state)
{
    (void)state;
    PoseGraph graph = walk(0.002, NO_KEY);
    assert_true(worst_error(&graph) > 1);
    Link loops[] = {match(0, 59, 59, 20), match(1, 58, 58, 20), match(0, 58, 58, 20),
                    match(1, 59, 59, 20), match(0, 10, 0, 99),  match(2, 57, 58, 99)};
    admit_and_solve(&graph, loops, COUNT_OF(loops));
    assert_true(worst_error(&graph) < 0.05);
    pose_graph_free(&graph);
}

static void test_pieces_join_only_if_one_way_leads_clearly(void **state)
{
    (void)state;
    for (int true_ones = 1; true_ones <= 3; true_ones += 2) {
        PoseGraph graph = walk(0, 30);
        Link links[] = {match(10, 40, 10, 25), match(27, 30, 30, 20), match(28, 31, 31, 20),
                        match(29, 32, 32, 20)};
        admit_and_solve(&graph, links, 1 + (size_t)true_ones);
        assert_int_equal(pose_graph_connects(&graph, (KeyPair){0, 59}), true_ones == 3);
        assert_true(true_ones == 1 || worst_error(&graph) < 1e-6);
        pose_graph_free(&graph);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_spectrum_solves_the_eigenvalue_equation),
        cmocka_unit_test(test_the_consensus_finds_a_motion_and_then_its_rival),
        cmocka_unit_test(test_loops_take_out_drift_and_wrong_ones_do_not_count),
        cmocka_unit_test(test_pieces_join_only_if_one_way_leads_clearly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
