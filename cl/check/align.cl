/*
 * Aligns two thumbnails by point-to-plane ICP, from the pose of a trial. The Geman-McClure weights
 * start wide and narrow with each step (graduated non-convexity), so that what moved drops out.
 */

#include "check/surface.cl"
#include "track/equations.cl"
#include "track/update.cl"

#pragma OPENCL FP_CONTRACT ON

/* The weights' width, as a share of the depth, falls from a tenth to under a hundredth. */
#define STEPS 12
#define FIRST_WIDTH 0.1f
#define WIDTH_FACTOR 0.8f
/* Of the largest diagonal entry. It holds still any motion that the surfaces do not constrain. */
#define DAMPING 0.002f

INLINE void add_equation(NormalEquations *equations, const Match *match, float width, float depth)
{
    float residual = residual_of(match),
          closeness = 1.0f / (1.0f + residual * residual / (width * width));
    float3 turn = cross(match->point, match->facing) / match->surface.z;
    float3 shift = match->facing * (depth / match->surface.z);
    float row[DOF] = {turn.x, turn.y, turn.z, shift.x, shift.y, shift.z};
    FOR_EACH_DOF (i) {
        float weighted = closeness * closeness * row[i];
        equations->gradient[i] += weighted * residual;
        FOR_EACH_DOF (k)
            if (k <= i)
                equations->hessian[TRIANGLE(i, k)] += weighted * row[k];
    }
}

kernel PER_PIXEL void alignTrials(global const Thumbnail *thumbnails, global const float4 *points,
                                  global const float4 *normals, global const Trial *trials,
                                  global Trial *aligned, int count)
{
    int index = get_global_id(0);
    if (index >= count)
        return;
    aligned[index] = trials[index];
    float width = FIRST_WIDTH, depth = thumbnails[trials[index].target].middle_depth;
    for (int step = 0; step < STEPS; step++, width *= WIDTH_FACTOR) {
        Trial trial = aligned[index];
        NormalEquations equations = {0};
        Match match;
        FOR_EACH_SOURCE_CELL (cell, thumbnails + trial.source)
            if (normals[trial.source * CHECK_CELLS + cell].w != 0.0f &&
                find_match(&trial, cell, thumbnails, points, normals, &match) && is_alike(&match))
                add_equation(&equations, &match, width, depth);
        float largest = largest_diagonal(&equations);
        if (!(largest > 0.0f))
            break;
        FOR_EACH_DOF (i)
            equations.hessian[TRIANGLE(i, i)] +=
                (i < 3 && trial.only_shifts ? 1e6f : DAMPING) * largest;
        Twist twist = solve(equations);
        apply_twist(aligned[index].target_from_source, vload3(0, twist.along),
                    vload3(1, twist.along) * depth);
    }
}

#pragma OPENCL FP_CONTRACT OFF
