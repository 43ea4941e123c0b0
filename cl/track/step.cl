/*
 * The second half of an iteration of alignment: one Gauss-Newton step of iteratively reweighted
 * least squares, on the sums of residuals.cl. It runs on the device, so the host need not wait
 * between iterations. It departs from the textbook in three ways:
 *
 * - Damping pulls towards the guess (Tikhonov regularisation), and not towards the last iterate as
 *   in Levenberg-Marquardt. A motion that the view does not constrain thus follows the guess.
 * - The photometric term's weight is searched for, and is the greatest that adds little to the
 *   geometric cost. Variances alone would overrate depth, whose errors are smooth and so do not
 *   average out over its many residuals.
 * - The intensity gets a small rotation of its own, the colour's turn. A colour image is often
 * taken a moment before or after its depth, and the turn between them would otherwise pass for
 * motion.
 */

#include "track/residuals.cl"
#include "track/update.cl"

#pragma OPENCL FP_CONTRACT ON

constant float rotation_damping[PYRAMID_LEVELS] = {ROTATION_DAMPING_FRACTIONS};
constant float translation_damping[PYRAMID_LEVELS] = {TRANSLATION_DAMPING_FRACTIONS};
constant int iterations_max[PYRAMID_LEVELS] = {ITERATIONS_MAX};
constant float converged_steps[PYRAMID_LEVELS] = {CONVERGED_STEP_PIXELS};

kernel void startAlignments(global const Alignment *starts, global Alignment *states)
{
    states[get_global_id(1)] = starts[get_global_id(1)];
}

INLINE Twist damped_step(NormalEquations equations, global const Alignment *state)
{
    float largest = largest_diagonal(&equations);
#pragma unroll
    for (int i = 0; i < DOF; i++) {
        float damping = largest * (i < 3 ? rotation_damping : translation_damping)[state->level];
        equations.hessian[TRIANGLE(i, i)] += damping;
        equations.gradient[i] += damping * state->correction[i];
    }
    return solve(equations);
}

INLINE float3 rotation_part(const NormalEquations *equations, int row)
{
    const float *h = equations->hessian;
    return (float3)(h[TRIANGLE(row, 0)], h[row < 1 ? TRIANGLE(1, row) : TRIANGLE(row, 1)],
                    h[row < 2 ? TRIANGLE(2, row) : TRIANGLE(row, 2)]);
}

/* The change in the colour's turn is `constant_part` plus `by[i]` times the step's part i. */
typedef struct {
    float3 constant_part, by[DOF];
} TurnStep;

/* Takes the colour's turn out of the photometric equations, by the Schur complement. */
INLINE TurnStep eliminate_turn(NormalEquations *photometric, float3 turn)
{
    float3 a = rotation_part(photometric, 0), b = rotation_part(photometric, 1);
    float3 c = rotation_part(photometric, 2);
    float prior = COLOR_TURN_PRIOR_FRACTION * 0.5f * (a.x + b.y), scale = 1.0f / (prior + 1e-9f);
    a = a * scale + (float3)(1.0f, 0.0f, 0.0f);
    b = b * scale + (float3)(0.0f, 1.0f, 0.0f);
    c = c * scale + (float3)(0.0f, 0.0f, 1.0f);
    scale /= -dot(a, cross(b, c));
    float3 x = cross(b, c) * scale, y = cross(c, a) * scale, z = cross(a, b) * scale, rows[DOF];
    float3 gradient = vload3(0, photometric->gradient) + prior * turn;
    TurnStep step = {x * gradient.x + y * gradient.y + z * gradient.z};
    FOR_EACH_DOF (i) {
        rows[i] = rotation_part(photometric, i);
        step.by[i] = x * rows[i].x + y * rows[i].y + z * rows[i].z;
    }
    FOR_EACH_DOF (i) {
        photometric->gradient[i] += dot(rows[i], step.constant_part);
        FOR_EACH_DOF (k)
            if (k <= i)
                photometric->hessian[TRIANGLE(i, k)] += dot(rows[i], step.by[k]);
    }
    return step;
}

/* Returns the step's length in radians. */
INLINE float take_step(global Alignment *state, local const float *sums)
{
    float depth = state->depth;
    float3 turn = vload3(0, state->views.color_turn);
    NormalEquations geometric =
        equations_of(sums + SUM_GEOMETRIC_TERM, 1.0f / state->geometric_variance, depth);
    NormalEquations photometric =
        equations_of(sums + SUM_PHOTOMETRIC_TERM, 1.0f / state->photometric_variance, depth);
    TurnStep turn_step = eliminate_turn(&photometric, turn);
    Twist step = damped_step(combined(geometric, &photometric, COLOR_WEIGHT_MIN), state);
    float least = change_in_cost(&geometric, step);
    /* The variance is the mean of the squares, so the geometric cost is about the sum of the
     * weights. */
    float allowed = state->color_cost_max * sums[SUM_GEOMETRIC_TERM + TERM_WEIGHTS];
    for (float weight = COLOR_WEIGHT_MIN * COLOR_WEIGHT_STEP; weight <= COLOR_WEIGHT_MAX;
         weight *= COLOR_WEIGHT_STEP) {
        Twist other = damped_step(combined(geometric, &photometric, weight), state);
        if (!(change_in_cost(&geometric, other) - least <= allowed))
            break;
        step = other;
    }
    float square = 0.0f, *s = step.along;
#pragma unroll
    for (int i = 0; i < DOF; i++)
        square += s[i] * s[i];
    if (!(square < 1.0f)) /* also true for NaN, which singular equations give */
        return 0.0f;
#pragma unroll
    for (int i = 0; i < DOF; i++) {
        state->correction[i] += s[i];
        turn += turn_step.by[i] * s[i];
    }
    vstore3(turn + turn_step.constant_part, 0, state->views.color_turn);
    apply_twist(state->views.frame_from_model, (float3)(s[0], s[1], s[2]),
                depth * (float3)(s[3], s[4], s[5]));
    return sqrt(square);
}

INLINE float variance_of(local const float *term, float floor)
{
    float weights = term[TERM_WEIGHTS];
    return (weights > 0.0f ? VARIANCE_TAIL_FACTOR * term[TERM_SQUARES] / weights : 0.0f) +
           floor * floor;
}

INLINE void end_iteration(global Alignment *state, local const float *sums)
{
    int level = state->level;
    float pixel = (1 << level) / state->views.model.fx,
          floor = GEOMETRIC_DEVIATION_MIN_PIXELS * pixel;
    float length = take_step(state, sums);
    state->geometric_variance = variance_of(sums + SUM_GEOMETRIC_TERM, floor);
    state->photometric_variance =
        variance_of(sums + SUM_PHOTOMETRIC_TERM, PHOTOMETRIC_DEVIATION_MIN_GREYS);
    if (sums[SUM_MODEL_INTENSITY] > 0.0f)
        state->gain = sums[SUM_FRAME_INTENSITY] / sums[SUM_MODEL_INTENSITY];
    state->iterations++;
    if (++state->level_iterations == iterations_max[level] ||
        length < converged_steps[level] * pixel) {
        state->level--;
        state->level_iterations = 0;
    }
}

/* Sum number `i` of this group's alignment, over the groups that had rows on this level. */
INLINE float sum_over_groups(global const float *group_sums, int groups, Level level, int i)
{
    float sum = 0.0f;
    for (int group = 0; group < min(groups, level.height); group++)
        sum += group_sums[place_of_group(get_group_id(1), groups, group) + i];
    return sum;
}

/* A group takes an alignment. Its work-items add up the sums, and the first takes the step. */
kernel IN_GROUPS void takeStep(global const float *restrict group_sums, int groups,
                               global Alignment *restrict states)
{
    local float sums[SUM_COUNT];
    global Alignment *state = states + get_group_id(1);
    bool is_done = state->level < 0;
    Level level = level_at(state->views.model, state->level);
    for (int i = get_local_id(0); i < SUM_COUNT && !is_done; i += GROUP_ITEMS)
        sums[i] = sum_over_groups(group_sums, groups, level, i);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0 && !is_done)
        end_iteration(state, sums);
}

/* The same for the sums of sumEvidence. */
kernel IN_GROUPS void keepEvidence(global const float *restrict group_sums, int groups,
                                   global Alignment *restrict states)
{
    global Alignment *state = states + get_group_id(1);
    Level level = state->views.model;
    for (int i = get_local_id(0); i < EVIDENCE_COUNT && state->level < 0; i += GROUP_ITEMS)
        state->evidence[i] = sum_over_groups(group_sums, groups, level, i);
}

#pragma OPENCL FP_CONTRACT OFF
