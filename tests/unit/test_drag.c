/* A steady slide is told from the errors that given poses have, on a long walk. */
#include <math.h>
#include <stdlib.h>

#include "run/drag.h"

#include "fixture.h"

enum { FRAMES = 10000, MIDDLE = FRAMES / 2, DEPTH = 2 };
#define STEP_METRES 0.01

static RefinedPose poses[FRAMES];

/* By the method of Box and Muller. */
static double normal_number(void)
{
    static unsigned short seed[3] = {1, 2, 3};
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return radius * cos(2 * M_PI * erand48(seed));
}

/* The camera goes along z. `jitter` is the deviation of the given positions on each axis. */
static void walk(double jitter)
{
    for (int i = 0; i < FRAMES; i++) {
        poses[i].found = transform_identity();
        poses[i].found.m[2][3] = STEP_METRES * i;
        poses[i].given = poses[i].found;
        for (int axis = 0; axis < 3; axis++)
            poses[i].given.m[axis][3] += jitter * normal_number();
    }
}

/* From the middle on, the found poses move aside by `metres` within so many frames. */
static void slide(double metres, int frames)
{
    for (int i = MIDDLE; i < FRAMES; i++)
        poses[i].found.m[0][3] += metres * fmin((i - MIDDLE + 1.0) / frames, 1);
}

static double drag(void)
{
    double metres;
    assert_true(drag_find(poses, FRAMES, DEPTH, &metres, &(Error){0}));
    return metres;
}

static void test_jitter_jumps_and_drift_are_no_drag(void **state)
{
    (void)state;
    for (int centimetres = 0; centimetres <= 10; centimetres++) {
        walk(0.01 * centimetres);
        slide(centimetres % 2 ? 1 : 0.04 * centimetres, 1);
        slide(0.05 * STEP_METRES * MIDDLE, MIDDLE);
        poses[MIDDLE / 2].given.m[1][3] += 3;
        assert_true(drag() == 0);
    }
}

static void test_a_short_slide_is_found_however_long_the_walk(void **state)
{
    (void)state;
    for (int frames = 5; frames <= 80; frames *= 2) {
        walk(0.005);
        slide(0.3, frames);
        assert_near(drag(), 0.25, 0.07);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_jitter_jumps_and_drift_are_no_drag),
        cmocka_unit_test(test_a_short_slide_is_found_however_long_the_walk)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
