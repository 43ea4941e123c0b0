/* The tracker's solver, pose update, Jacobians and alignment, against analytic references. */
#include <math.h>
#include <stdlib.h>

#include "track/align.h"

#include "fixture.h"

enum { CASES = 200, WIDTH = 160, HEIGHT = 120, PYRAMID_FLOATS = 2 * CHANNELS * WIDTH * HEIGHT };

static const Level finest = {
    .width = WIDTH, .height = HEIGHT, .fx = 130, .fy = 135, .sharpness = 130, .cx = 78, .cy = 61};

static void launch(DeviceQueue *queue, const char *name, size_t cases, const KernelArg *arguments)
{
    static const ProgramSpec program = {.files = {"tests/unit/tracking"},
                                        .options = "-DGROUP_ITEMS=1 -DHAS_COLOR=1 "};
    queue_launch(queue, &program, name, (Grid){{cases, 1, 1}, {1, 1, 1}}, arguments);
}

/* From -1 to 1. */
static double random_number(void)
{
    static unsigned short seed[3] = {1, 2, 3};
    return 2 * erand48(seed) - 1;
}

static double length_of(const double *vector, int size)
{
    double length = 0;
    for (int i = 0; i < size; i++)
        length = hypot(length, vector[i]);
    return length;
}

/* The exponential map of the twist's rotation, followed by its translation. */
static Transform exponential(const double twist[DOF])
{
    double angle = length_of(twist, 3), scale = angle > 0 ? sin(angle / 2) / angle : 0;
    Quaternion rotation = {scale * twist[0], scale * twist[1], scale * twist[2], cos(angle / 2)};
    return transform_from_quaternion(rotation, twist + 3);
}

/* As the kernels' NormalEquations. */
typedef struct {
    float hessian[TRIANGLE_SIZE], gradient[DOF];
} System;

/* Its eigenvalues run from `scale` down to `scale / condition`. A reflection gives its axes. */
static System random_system(double scale, double condition)
{
    System system;
    double mirror[DOF];
    for (int i = 0; i < DOF; i++)
        mirror[i] = random_number();
    double factor = 2 / pow(length_of(mirror, DOF), 2);
    for (int i = 0; i < DOF; i++) {
        system.gradient[i] = (float)(scale * random_number());
        for (int k = 0; k <= i; k++) {
            double sum = 0;
            for (int n = 0; n < DOF; n++)
                sum += ((i == n) - factor * mirror[i] * mirror[n]) *
                       ((k == n) - factor * mirror[k] * mirror[n]) *
                       pow(condition, -n / (DOF - 1.0));
            system.hessian[TRIANGLE(i, k)] = (float)(scale * sum);
        }
    }
    return system;
}

/* By Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix. */
static void solve_in_doubles(const System *system, double step[DOF])
{
    double rows[DOF][DOF + 1];
    for (int i = 0; i < DOF; i++) {
        for (int k = 0; k < DOF; k++)
            rows[i][k] = system->hessian[k <= i ? TRIANGLE(i, k) : TRIANGLE(k, i)];
        rows[i][DOF] = -system->gradient[i];
    }
    for (int pivot = 0; pivot < DOF; pivot++)
        for (int i = 0; i < DOF; i++)
            for (int k = DOF; i != pivot && k >= pivot; k--)
                rows[i][k] -= rows[i][pivot] / rows[pivot][pivot] * rows[pivot][k];
    for (int i = 0; i < DOF; i++)
        step[i] = rows[i][DOF] / rows[i][i];
}

static double condition_of_case(int number)
{
    return pow(10, number % 6);
}

/* Rounding errors may grow with the condition number. */
static void test_the_solver_agrees_with_elimination_in_doubles(void **state)
{
    static _Alignas(4096) System systems[CASES];
    for (int i = 0; i < CASES; i++)
        systems[i] = random_system(pow(10, 6 * random_number()), condition_of_case(i));

    DeviceBuffer input = {0}, solved = {0};
    launch(*state, "solveSystems", CASES,
           ARGS(BUFFER(buffer_upload(*state, &input, systems, sizeof systems)),
                BUFFER(buffer_reserve(*state, &solved, sizeof(float[CASES][DOF])))));
    const float *steps = buffer_download(*state, &solved, sizeof(float[CASES][DOF]));

    fixture_finish(*state);
    for (int i = 0; i < CASES; i++) {
        double expected[DOF], condition = condition_of_case(i);
        solve_in_doubles(&systems[i], expected);
        for (int k = 0; k < DOF; k++)
            assert_near(steps[i * DOF + k], expected[k],
                        1e-6 * condition * length_of(expected, DOF));
    }
    FREE_BUFFERS(&input, &solved);
}

static void random_twist(double size, double twist[DOF])
{
    for (int i = 0; i < DOF; i++)
        twist[i] = (float)(size * random_number());
}

/* Cayley's angle is 2 atan(angle / 2), which falls short by less than angle^3 / 12. */
static void test_the_pose_update_is_rigid_and_follows_the_exponential_map(void **state)
{
    static _Alignas(4096) float cases[CASES][12 + DOF];
    Transform expected[CASES];
    double tolerances[CASES];
    for (int i = 0; i < CASES; i++) {
        double twist[DOF];
        random_twist(2, twist);
        Transform before = exponential(twist);
        transform_to_floats(&before, cases[i]);
        random_twist(pow(10, -(i % 4)), twist);
        for (int k = 0; k < DOF; k++)
            cases[i][12 + k] = (float)twist[k];
        Transform step = exponential(twist);
        expected[i] = transform_compose(&step, &before);
        tolerances[i] =
            (pow(length_of(twist, 3), 3) / 12 + 1e-6) * (1 + transform_distance(&before));
    }
    DeviceBuffer input = {0}, output = {0};
    launch(*state, "applyTwists", CASES,
           ARGS(BUFFER(buffer_upload(*state, &input, cases, sizeof cases)),
                BUFFER(buffer_reserve(*state, &output, sizeof(float[CASES][12])))));
    const float *found = buffer_download(*state, &output, sizeof(float[CASES][12]));
    fixture_finish(*state);
    for (int i = 0; i < CASES; i++) {
        Transform after;
        for (int k = 0; k < 12; k++) {
            after.m[k / 4][k % 4] = found[12 * i + k];
            assert_near(after.m[k / 4][k % 4], expected[i].m[k / 4][k % 4], tolerances[i]);
        }
        assert_true(transform_distortion(&after) < 2e-6);
    }
    FREE_BUFFERS(&input, &output);
}

/* The inside of some walls n . p = 1, in the model's axes, with a pattern painted on them. */
typedef struct {
    int wall_count;
    float walls[3][3];
    float gain, offset; /* of the intensity */
} Scene;

static const Scene wall = {.wall_count = 1, .walls = {{0.1F, -0.15F, 0.5F}}, .gain = 1};
static const Scene corner = {.wall_count = 3,
                             .walls = {{0.4F, 0.2F, 0.4F}, {-0.4F, 0.2F, 0.4F}, {0, -0.45F, 0.4F}},
                             .gain = 1};

static float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void render_pixel(const Scene *scene, const Transform *model_from_camera, Level level,
                         int pixel, float *pyramid)
{
    int u = pixel % level.width, v = pixel / level.width;
    float eye[3] = {0}, inverse_depth = 0;
    float ray[3] = {((float)u - level.cx) / level.fx, ((float)v - level.cy) / level.fy, 1};
    transform_apply(model_from_camera, eye, 1, eye);
    transform_apply(model_from_camera, ray, 0, ray);
    for (int i = 0; i < scene->wall_count; i++)
        inverse_depth =
            fmaxf(inverse_depth, dot(scene->walls[i], ray) / (1 - dot(scene->walls[i], eye)));
    float x = eye[0] + ray[0] / inverse_depth, y = eye[1] + ray[1] / inverse_depth;
    float intensity = 128 + 50 * sinf(2 * x) + 50 * sinf(2 * y);
    pyramid[channel_start(level, CHANNEL_INVERSE_DEPTH) + pixel] = inverse_depth;
    pyramid[channel_start(level, CHANNEL_INTENSITY) + pixel] =
        scene->gain * intensity + scene->offset;
    pyramid[channel_start(level, CHANNEL_CONFIDENCE) + pixel] = 1;
}

/* Uploads two pyramids: `known` from the model's camera, and `seen` from the frame's. */
static void render(DeviceQueue *queue, const Scene *known, const Scene *seen,
                   const Transform *frame_from_model, DeviceBuffer *model, DeviceBuffer *frame)
{
    static _Alignas(4096) float model_floats[PYRAMID_FLOATS], frame_floats[PYRAMID_FLOATS];
    Transform identity = transform_identity(),
              model_from_frame = transform_inverse(frame_from_model);
    for (int number = 0; number < PYRAMID_LEVELS; number++) {
        Level level = level_at(finest, number);
        for (int pixel = 0; pixel < level.width * level.height; pixel++) {
            render_pixel(known, &identity, level, pixel, model_floats);
            render_pixel(seen, &model_from_frame, level, pixel, frame_floats);
        }
    }
    buffer_upload(queue, model, model_floats, sizeof model_floats);
    buffer_upload(queue, frame, frame_floats, sizeof frame_floats);
}

/* State 0 is at the true pose. States 1 + 2 i and 2 + 2 i are a NUDGE to either side along i. */
enum { STATES = 1 + 2 * DOF };
#define NUDGE 4e-3

/* One of the sums of a single residual, without its robust weight. */
static double unweighted(const float *term, int state, int sum)
{
    return term[state * SUM_COUNT + sum] / term[state * SUM_COUNT + TERM_WEIGHTS];
}

/* The derivative of r^2 / 2 is J r, and the Hessian is J^T J. `tolerance` is relative. */
static void assert_matches_finite_differences(const float *term, double tolerance)
{
    double expected[DOF], square = unweighted(term, 0, TERM_SQUARES);
    for (int i = 0; i < DOF; i++)
        expected[i] = (unweighted(term, 1 + 2 * i, TERM_SQUARES) -
                       unweighted(term, 2 + 2 * i, TERM_SQUARES)) /
                      (4 * NUDGE);
    double size = length_of(expected, DOF);
    assert_true(size > 0);
    for (int i = 0; i < DOF; i++) {
        assert_near(unweighted(term, 0, TERM_GRADIENT + i), expected[i], tolerance * size);
        for (int k = 0; k <= i; k++)
            assert_near(unweighted(term, 0, TERM_HESSIAN + TRIANGLE(i, k)) * square,
                        expected[i] * expected[k], 2 * tolerance * size * size);
    }
}

/*
 * The frame sees the wall 4 mm further away and 6 greys brighter, so that no residual is 0. The
 * kernel takes the image gradient from the model, which holds only for a short baseline, and the
 * finite differences are of interpolated pixels. Both limit how well the two can agree.
 */
static void test_the_jacobians_match_finite_differences(void **state)
{
    static _Alignas(4096) Alignment states[STATES];
    Scene seen = {.wall_count = 1, .gain = 0.8F, .offset = 6};
    for (int i = 0; i < 3; i++)
        seen.walls[0][i] = 0.998F * wall.walls[0][i];
    Transform frame_from_model = exponential((double[]){0.08, -0.1, 0.3, 0.01, -0.01, 0.01});
    for (int i = 0; i < STATES; i++) {
        double twist[DOF] = {0};
        if (i > 0)
            twist[(i - 1) / 2] = i % 2 ? NUDGE : -NUDGE;
        Transform nudge = exponential(twist), nudged = transform_compose(&nudge, &frame_from_model);
        states[i] = (Alignment){
            .depth = 2, .geometric_variance = 1e-6F, .photometric_variance = 10, .gain = seen.gain};
        transform_to_floats(&nudged, states[i].views.frame_from_model);
    }
    DeviceBuffer model = {0}, frame = {0}, input = {0}, output = {0};
    render(*state, &wall, &seen, &frame_from_model, &model, &frame);
    buffer_upload(*state, &input, states, sizeof states);
    for (cl_int v = 45; v < 90; v += 20) {
        for (cl_int u = 50; u < 120; u += 30) {
            size_t size = sizeof(float[STATES][SUM_COUNT]);
            launch(*state, "sumOnePixel", STATES,
                   ARGS(BUFFER(&input), BUFFER(&model), BUFFER(&frame), ARG(finest), ARG(u), ARG(v),
                        BUFFER(buffer_reserve(*state, &output, size))));
            const float *sums = buffer_download(*state, &output, size);
            fixture_finish(*state);
            assert_matches_finite_differences(sums + SUM_GEOMETRIC_TERM, 0.01);
            assert_matches_finite_differences(sums + SUM_PHOTOMETRIC_TERM, 0.03);
        }
    }
    FREE_BUFFERS(&model, &frame, &input, &output);
}

/* Aligns from a guess of no motion. `error` gets what remains between the result and the truth. */
static Fit align_scene(DeviceQueue *queue, const Scene *scene, Transform *error)
{
    Transform frame_from_model = exponential((double[]){0.03, -0.04, 0.05, 0.05, -0.03, 0.04});
    DeviceBuffer model = {0}, frame = {0};
    render(queue, scene, scene, &frame_from_model, &model, &frame);
    Aligner aligner = {0};
    Attempt attempt = {.frame = {&frame, finest, true},
                       .model = {&model, finest, true},
                       .depth = 2,
                       .frame_from_model = transform_identity(),
                       .level = COARSEST,
                       .color_registration = 1};
    Fit fit;
    align(&aligner, queue, &attempt, 1, &fit);
    fixture_finish(queue);
    Transform model_from_frame = transform_inverse(&frame_from_model);
    *error = transform_compose(&fit.frame_from_model, &model_from_frame);
    aligner_free(&aligner);
    FREE_BUFFERS(&model, &frame);
    return fit;
}

/* The bounds are about a tenth of a pixel. */
static void assert_recovers_the_motion(DeviceQueue *queue, const Scene *scene)
{
    Transform error;
    Fit fit = align_scene(queue, scene, &error);
    assert_true(transform_angle(&error) < 1e-3 && transform_distance(&error) < 2e-3);
    assert_true(fit.surface.shared > 0.7 && fit.surface.inlier_ratio > 0.99 && fit.ncc > 0.99);
    assert_true(fit_is_measured(&fit));
}

static Scene without_pattern(Scene scene)
{
    scene.gain = 0;
    scene.offset = 128;
    return scene;
}

static void test_depth_alone_recovers_the_motion_in_a_corner(void **state)
{
    Scene bare = without_pattern(corner);
    assert_recovers_the_motion(*state, &bare);
}

static void test_intensity_recovers_the_motion_along_a_wall(void **state)
{
    assert_recovers_the_motion(*state, &wall);
}

static void test_a_bare_wall_does_not_measure_the_motion(void **state)
{
    Scene bare = without_pattern(wall);
    Transform error;
    Fit fit = align_scene(*state, &bare, &error);
    assert_true(fit.surface.inlier_ratio > 0.99 && !fit_is_measured(&fit));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_solver_agrees_with_elimination_in_doubles),
        cmocka_unit_test(test_the_pose_update_is_rigid_and_follows_the_exponential_map),
        cmocka_unit_test(test_the_jacobians_match_finite_differences),
        cmocka_unit_test(test_depth_alone_recovers_the_motion_in_a_corner),
        cmocka_unit_test(test_intensity_recovers_the_motion_along_a_wall),
        cmocka_unit_test(test_a_bare_wall_does_not_measure_the_motion)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
