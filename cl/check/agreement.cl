/*
 * Measures how well two depth images agree under a relative pose. A point behind the target's
 * surface may be hidden, so it says nothing. One in front of it is a free-space violation.
 */

#include "check/surface.cl"

#pragma OPENCL FP_CONTRACT ON

/*
 * A point scores one for each halving of its residual: from nothing at the limit, down to the
 * floor, where a depth camera's own error begins.
 */
#define RESIDUAL_LIMIT 0.08f
#define RESIDUAL_FLOOR 0.00125f
#define VIOLATION_SCORE (-2.0f)

/* A float's bits are its logarithm to within 0.09, and cost far less. */
INLINE float halvings(float from, float to)
{
    return (as_int(from) - as_int(to)) * 0x1p-23f;
}

INLINE void add_match(Agreement *sum, float3 *facings, const Match *match)
{
    float residual = residual_of(match);
    if (residual > RESIDUAL_LIMIT) {
        sum->scored++;
        sum->violated++;
        sum->score += VIOLATION_SCORE;
    } else if (residual > -RESIDUAL_LIMIT && dot(match->normal, match->point) < 0.0f) {
        sum->scored++;
        float gain =
            is_alike(match) ? halvings(RESIDUAL_LIMIT, fmax(fabs(residual), RESIDUAL_FLOOR)) : 0.0f;
        sum->score += gain;
        sum->gain += gain;
        *facings += gain * match->facing;
    }
}

/* A work-item makes one whole trial, so its sums do not depend on the device's order of work. */
kernel PER_PIXEL void measureAgreement(global const Thumbnail *thumbnails,
                                       global const float4 *points, global const float4 *normals,
                                       global const Trial *trials, global Agreement *agreements,
                                       int count)
{
    int index = get_global_id(0);
    if (index >= count)
        return;
    Trial trial = trials[index];
    Agreement sum = {0};
    float3 facings = 0.0f;
    Match match;
    FOR_EACH_SOURCE_CELL (cell, thumbnails + trial.source) {
        if (normals[trial.source * CHECK_CELLS + cell].w == 0.0f)
            continue;
        sum.tried++;
        if (find_match(&trial, cell, thumbnails, points, normals, &match))
            add_match(&sum, &facings, &match);
    }
    sum.flat = sqrt(dot(facings, facings));
    agreements[index] = sum;
}

#pragma OPENCL FP_CONTRACT OFF
