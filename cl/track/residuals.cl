/*
 * The first half of an iteration of alignment: it sums the normal equations. Each pixel of the
 * model's view is projected into the frame (projective data association), and gives two residuals:
 *
 * - geometric: the distance of the frame's point from the model's tangent plane, as in
 *   point-to-plane ICP (Chen and Medioni 1992, "Object modelling by registration of multiple range
 *   images"), divided by how the depth's noise grows with distance;
 * - photometric: the difference in intensity, as in dense RGB-D odometry (Kerl, Sturm and Cremers
 *   2013, "Robust odometry estimation for RGB-D cameras"), after a gain that allows for exposure.
 *
 * Unlike Kerl et al., we take Geman and McClure's robust weight in place of Student's t, and the
 * image gradient from the model. The frame's own gradient would share its noise with the residual,
 * and push the camera to wherever interpolation hides that noise best.
 */

#pragma once

#include "track/equations.cl"
#include "track/views.cl"

#pragma OPENCL FP_CONTRACT ON

/* `gradient` is a residual's derivative by the position of `point`, for each metre. */
INLINE void find_jacobian(Vectors point, Vectors gradient, Floats jacobian[DOF])
{
    jacobian[0] = point.y * gradient.z - point.z * gradient.y;
    jacobian[1] = point.z * gradient.x - point.x * gradient.z;
    jacobian[2] = point.x * gradient.y - point.y * gradient.x;
    jacobian[3] = gradient.x;
    jacobian[4] = gradient.y;
    jacobian[5] = gradient.z;
}

/* It all but ignores residuals of many deviations. */
INLINE Floats robust_weight(Floats residual, float variance)
{
    Floats root = 1.0f + residual * residual * (1.0f / (ROBUST_WIDTH_VARIANCES * variance));
    return 1.0f / (root * root);
}

/* Turns metres at depth z into the radians that an error as likely would span at `depth`. */
INLINE Floats precision_at(Floats z, float depth)
{
    z = greater(z, NEAREST_WEIGHT_FRACTION * depth);
    return (1.0f + NOISE_GROWTH_PER_METRE * depth) / (z * (1.0f + NOISE_GROWTH_PER_METRE * z));
}

/* At an object's rim the frame has no depth to compare, but its intensity shows where the rim is.
 */
INLINE Truths is_on_contour(Surface own, Projection to)
{
    return !own.has_normal & !to.is_matched;
}

/* The square of the change in intensity from one pixel to the next. */
INLINE Floats contrast_of(Surface own, Level level)
{
    Floats pixel = own.point.z * (1.0f / level.fx);
    return dots(own.intensity_gradient, own.intensity_gradient) * pixel * pixel;
}

/* An edge in an image is placed only to a part of a pixel, so a steep one has large residuals. */
INLINE Floats sureness_of(Floats contrast)
{
    return 1.0f / sqrt(1.0f + contrast * (1.0f / (STEEP_EDGE_GREYS * STEEP_EDGE_GREYS)));
}

/*
 * How a point of the model moves against the frame's own, as the focal length's logarithm grows and
 * both views narrow. It is 0 unless the camera has turned its optical axis.
 */
INLINE Vectors focal_shift_of(Vectors p, global const float *frame_from_model)
{
    global const float *m = frame_from_model;
    Floats z = m[2] * (p.x - m[3]) + m[6] * (p.y - m[7]) + m[10] * (p.z - m[11]);
    return (Vectors){m[3] + m[2] * z, m[7] + m[6] * z, m[11] + m[10] * z - p.z};
}

#ifndef FINDS_FOCAL
#define FINDS_FOCAL 0
#endif
#define SUMS (FINDS_FOCAL ? SUM_COUNT_WITH_FOCAL : SUM_COUNT)

/* `kind` is SUM_GEOMETRIC_TERM or SUM_PHOTOMETRIC_TERM. */
INLINE void add_residual(Floats *sums, int kind, Vectors point, Vectors gradient, Floats residual,
                         Floats confidence, global const Alignment *state)
{
    float variance =
        kind == SUM_GEOMETRIC_TERM ? state->geometric_variance : state->photometric_variance;
    Floats jacobian[DOF], weight = confidence * robust_weight(residual, variance);
    Floats *term = sums + kind;
    find_jacobian(point, gradient, jacobian);
    term[TERM_WEIGHTS] += weight;
    term[TERM_SQUARES] += weight * residual * residual;
    FOR_EACH_DOF (i) {
        term[TERM_GRADIENT + i] += weight * jacobian[i] * residual;
        FOR_EACH_DOF (k)
            if (k <= i)
                term[TERM_HESSIAN + TRIANGLE(i, k)] += weight * jacobian[i] * jacobian[k];
    }
    if (!FINDS_FOCAL)
        return;
    Floats by_focal = dots(gradient, focal_shift_of(point, state->views.frame_from_model));
    term = sums + SUM_COUNT + kind / TERM_SIZE * FOCAL_SIZE;
    term[FOCAL_HESSIAN] += weight * by_focal * by_focal;
    term[FOCAL_GRADIENT] += weight * by_focal * residual;
    FOR_EACH_DOF (i)
        term[FOCAL_COUPLING + i] += weight * by_focal * jacobian[i];
}

/* Associates pixels of the model with the frame, and adds all that they give to `sums`. */
INLINE void add_pixels(Floats *sums, Surface own, global const float *frame, Level level,
                       global const Alignment *state)
{
    Vectors p = own.point;
    Projection to = project(p, frame, level);
    Floats associated = is_within(to, ASSOCIATION_GATE_PIXELS, level) ? own.confidence : 0.0f;
    Vectors gradient = times(own.normal, precision_at(p.z, state->depth));
    add_residual(sums, SUM_GEOMETRIC_TERM, times(p, 1.0f + to.behind), gradient,
                 -dots(gradient, p) * to.behind, own.has_normal ? associated : 0.0f, state);
    if (!HAS_COLOR)
        return;
    Floats intensity = intensity_at(p, vload3(0, state->views.color_turn), frame, level).value;
    associated = is_on_contour(own, to) ? own.confidence : associated;
    associated = ((intensity > 0.0f) & (own.intensity > 0.0f)) ? associated : 0.0f;
    /* Gradients that are only noise would stiffen the equations, and hold the camera to its guess.
     */
    Floats contrast = contrast_of(own, level), sureness = sureness_of(contrast);
    Floats weight =
        associated * contrast / (contrast + GRADIENT_NOISE_GREYS * GRADIENT_NOISE_GREYS);
    add_residual(sums, SUM_PHOTOMETRIC_TERM, p,
                 times(own.intensity_gradient, state->gain * sureness),
                 (intensity - state->gain * own.intensity) * sureness,
                 own.has_normal ? weight : CONTOUR_WEIGHT * weight, state);
    Floats inlier = is_within(to, INLIER_GATE_PIXELS, level) ? associated : 0.0f;
    sums[SUM_MODEL_INTENSITY] += inlier * own.intensity;
    sums[SUM_FRAME_INTENSITY] += inlier * intensity;
}

/* An odd pitch spares local memory its bank conflicts. */
#define ITEM_PITCH (GROUP_ITEMS + 1)

/* Where a group's sums go. The grid has a row of groups for each alignment. */
INLINE size_t place_of_group(int alignment, int groups, int group)
{
    return (size_t)(alignment * groups + group) * EVIDENCE_COUNT;
}

/* Adds the work-items' sums in a fixed order, without atomics, so that every run is the same. */
INLINE void sum_group(const Floats *sums, int count, local float *item_sums,
                      global float *group_sums)
{
    int item = get_local_id(0);
#pragma unroll
    for (int i = 0; i < count; i++)
        item_sums[i * ITEM_PITCH + item] = sum_of_lanes(sums[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    group_sums += place_of_group(get_group_id(1), get_num_groups(0), get_group_id(0));
    for (int i = item; i < count; i += GROUP_ITEMS) {
        float sum = 0.0f;
        for (int k = 0; k < GROUP_ITEMS; k++)
            sum += item_sums[i * ITEM_PITCH + k];
        group_sums[i] = sum;
    }
}

#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1)))

/* The groups take a level's rows in turn, and a group's work-items the pixels of a row. */
#define FOR_EACH_SHARE(u, v, level)                                                                \
    for (int v = get_group_id(0); v < (level).height; v += get_num_groups(0))                      \
        for (int u = get_local_id(0) * LANES; u < (level).width; u += GROUP_ITEMS * LANES)

/* Each group that gets any rows writes its sums. */
kernel IN_GROUPS void sumResiduals(global const Alignment *restrict states,
                                   global const float *restrict models,
                                   global const float *restrict frames,
                                   global float *restrict group_sums)
{
    local float item_sums[SUMS * ITEM_PITCH];
    global const Alignment *state = states + get_group_id(1);
    ViewPair views = state->views;
    Level from = level_at(views.model, state->level), to = level_at(views.frame, state->level);
    if (state->level < 0 || get_group_id(0) >= from.height)
        return;
    Floats sums[SUMS];
#pragma unroll
    for (int i = 0; i < SUMS; i++)
        sums[i] = 0.0f;
    FOR_EACH_SHARE (u, v, from)
        add_pixels(sums, surface_at(models, from, u, v, views.frame_from_model, state->depth),
                   frames, to, state);
    sum_group(sums, SUMS, item_sums, group_sums);
}

#pragma OPENCL FP_CONTRACT OFF
