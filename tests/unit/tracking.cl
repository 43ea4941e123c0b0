/* Runs the parts of an alignment one at a time. A work-item takes one case. */

#include "track/residuals.cl"
#include "track/update.cl"

kernel void solveSystems(global const NormalEquations *systems, global Twist *steps)
{
    size_t i = get_global_id(0);
    steps[i] = solve(systems[i]);
}

/* Each case is a 3x4 transform and then a twist. */
kernel void applyTwists(global const float *cases, global float *transforms)
{
    cases += (12 + DOF) * get_global_id(0);
    transforms += 12 * get_global_id(0);
    for (int i = 0; i < 12; i++)
        transforms[i] = cases[i];
    apply_twist(transforms, vload3(0, cases + 12), vload3(1, cases + 12));
}

/* The sums that the model's pixel (u, v) alone gives in each of these states. */
kernel void sumOnePixel(global const Alignment *states, global const float *model,
                        global const float *frame, Level level, int u, int v, global float *results)
{
    global const Alignment *state = states + get_global_id(0);
    float sums[SUM_COUNT] = {0};
    ViewPair views = state->views;
    add_pixels(sums, surface_at(model, level, u, v, views.frame_from_model, state->depth), frame,
               level, state);
    for (int i = 0; i < SUM_COUNT; i++)
        results[SUM_COUNT * get_global_id(0) + i] = sums[i];
}
