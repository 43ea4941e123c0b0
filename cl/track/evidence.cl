/*
 * Judges an alignment that has ended: how much of the two views agrees, and which motions that
 * measures. The usual answer to the second, J^T J, counts noise as structure, so that a bare wall
 * seems to hold the camera. We multiply the model's Jacobian by the frame's instead, as the method
 * of instrumental variables does. Their noise is independent and cancels, so only what both views
 * show remains.
 */

#include "track/residuals.cl"

#pragma OPENCL FP_CONTRACT ON

/* Adds the symmetric product of two gradients' Jacobians. */
INLINE void add_product(Floats *information, Vectors p, Vectors one, Vectors other, Floats weight)
{
    Floats first[DOF], second[DOF];
    find_jacobian(p, times(one, 0.5f * weight), first);
    find_jacobian(p, other, second);
    FOR_EACH_DOF (i)
        FOR_EACH_DOF (k)
            if (k <= i)
                information[TRIANGLE(i, k)] += first[i] * second[k] + second[i] * first[k];
}

/* Adds what a pixel tells of the pose, less what two noisy gradients share by chance. */
INLINE void add_information(Floats *information, Vectors p, Vectors model, Vectors frame,
                            Floats weight)
{
    Vectors noise = {model.x - frame.x, model.y - frame.y, model.z - frame.z};
    add_product(information, p, model, frame, weight);
    add_product(information, p, noise, noise, -NOISE_CHANCE_FRACTION * weight);
}

/* Takes off what a gradient would seem to tell if it leant towards `aside` by `radians`. */
INLINE void take_off_lean(Floats *information, Vectors p, Vectors aside, Floats weight,
                          float radians)
{
    add_product(information, p, aside, aside, -radians * radians * weight);
}

/* A normal may lean any way. */
INLINE void add_normals(Floats *information, Vectors p, Vectors model, Vectors frame, Floats weight,
                        float slope_error)
{
    add_information(information, p, model, frame, weight);
#pragma unroll
    for (int i = 0; i < 3; i++) {
        Vectors axis; /* assigned, because Mesa misreads a constant struct of wide vectors */
        axis.x = i == 0;
        axis.y = i == 1;
        axis.z = i == 2;
        take_off_lean(information, p, axis, weight, slope_error);
    }
}

INLINE void add_moments(Floats *moments, Floats model, Floats frame, Floats weight)
{
    moments[MOMENT_WEIGHTS] += weight;
    moments[MOMENT_MODEL] += weight * model;
    moments[MOMENT_FRAME] += weight * frame;
    moments[MOMENT_MODEL_MODEL] += weight * model * model;
    moments[MOMENT_FRAME_FRAME] += weight * frame * frame;
    moments[MOMENT_MODEL_FRAME] += weight * model * frame;
}

INLINE void add_tally(Floats *tally, Projection to, Truths is_inlier, Truths is_violation,
                      Floats weight)
{
    tally[TALLY_ALL] += weight;
    tally[TALLY_IN_VIEW] += to.is_inside ? weight : 0.0f;
    tally[TALLY_MATCHED] += to.is_matched ? weight : 0.0f;
    tally[TALLY_INLIERS] += is_inlier ? weight : 0.0f;
    tally[TALLY_VIOLATIONS] += is_violation ? weight : 0.0f;
}

/* `p` is in the model's axes. The margin takes in the readings that noise has thrown off a plane.
 */
INLINE Truths is_on_shell(Vectors p, global const Shell *shell)
{
    Floats nearest = INFINITY;
    for (int i = 0; i < shell->count; i++) {
        global const float *plane = shell->planes[i];
        nearest = lesser(nearest, abs_diff(plane[0] * p.x + plane[1] * p.y + plane[2] * p.z, 1.0f));
    }
    return nearest < 1.5f * SHELL_THICKNESS_FRACTION;
}

INLINE void add_texture(Floats *sums, Surface own, global const float *frame, Level level,
                        global const Alignment *state)
{
    Projection to = project(own.point, frame, level);
    Truths is_inlier = is_within(to, EVIDENCE_INLIER_GATE_PIXELS / (1 << TEXTURE_LEVEL), level) |
                       is_on_contour(own, to);
    Sample seen = intensity_at(own.point, vload3(0, state->views.color_turn), frame, level);
    Floats x = own.point.x * to.inverse, y = own.point.y * to.inverse;
    Floats weight =
        (is_inlier & (seen.value > 0.0f) & (own.intensity > 0.0f)) ? (Floats)1.0f : 0.0f;
    add_moments(sums + EVIDENCE_INTENSITY, own.intensity, seen.value,
                to.is_matched ? weight * own.confidence : 0.0f);

    /* Only the gradients' parts along the surface are the same from every viewpoint. */
    Vectors model = times(own.intensity_gradient, state->gain), n = own.normal;
    Vectors shown = gradient_from(to.inverse, seen.by_x, seen.by_y, x, y);
    Floats pixel = own.point.z * (1.0f / level.fx), out[2] = {dots(model, n), dots(shown, n)};
    Floats share = own.has_normal ? weight * own.confidence : 0.0f;
    add_moments(sums + EVIDENCE_GRADIENT, pixel * (model.x - out[0] * n.x),
                pixel * (shown.x - out[1] * n.x), share);
    add_moments(sums + EVIDENCE_GRADIENT, pixel * (model.y - out[0] * n.y),
                pixel * (shown.y - out[1] * n.y), share);

    Vectors along_edge = gradient_from(to.inverse, -seen.by_y, seen.by_x, x, y);
    float variance = state->photometric_variance;
    Floats sureness = sureness_of(contrast_of(own, level));
    weight *= robust_weight((seen.value - state->gain * own.intensity) * sureness, variance) *
              sureness * sureness / variance;
    Truths is_textured = lesser(dots(model, model), dots(shown, shown)) * pixel * pixel >
                         TEXTURE_STEP_MIN_GREYS * TEXTURE_STEP_MIN_GREYS;
    weight = is_textured ? weight * own.trust : 0.0f;
    Floats *information = sums + EVIDENCE_INFORMATION + CUE_TEXTURE * TRIANGLE_SIZE;
    add_information(information, own.point, model, shown, weight);
    take_off_lean(information, own.point, along_edge, weight, TEXTURE_SLOPE_ERROR_RADIANS);
}

INLINE void add_geometry(Floats *sums, Surface own, Truths is_shell, global const float *frame,
                         Level level, global const Alignment *state)
{
    Vectors p = own.point;
    Projection to = project(p, frame, level);
    Floats facing = dots(own.normal, p);
    Truths is_inlier =
        is_within(to, EVIDENCE_INLIER_GATE_PIXELS, level) & ((facing > 0.0f) | !own.has_normal);
    Truths is_violation = to.behind * level.sharpness > state->violation_gate;
    add_tally(sums + EVIDENCE_SURFACE, to, is_inlier, is_violation, own.confidence);
    add_tally(sums + EVIDENCE_CLUTTER, to, is_inlier, is_violation,
              is_shell ? 0.0f : own.confidence);

    Vectors normal = normal_from(is_inlier ? to.seen.value : 1.0f, to.seen.by_x, to.seen.by_y,
                                 p.x * to.inverse, p.y * to.inverse);
    Floats precision = precision_at(p.z, state->depth);
    float variance = state->geometric_variance;
    Floats weight = robust_weight(facing * precision * to.behind, variance) * precision * precision;
    weight = (is_inlier & own.has_normal & (dots(own.normal, normal) > NORMALS_COSINE_MIN))
                 ? own.trust * weight / variance
                 : 0.0f;
    add_normals(sums + EVIDENCE_INFORMATION + CUE_SHELL * TRIANGLE_SIZE, p, own.normal, normal,
                is_shell ? weight : 0.0f, SHELL_SLOPE_ERROR_RADIANS);
    add_normals(sums + EVIDENCE_INFORMATION + CUE_CLUTTER * TRIANGLE_SIZE, p, own.normal, normal,
                is_shell ? 0.0f : weight, CLUTTER_SLOPE_ERROR_RADIANS);
}

/* As sumResiduals, for the alignments that have ended. */
kernel IN_GROUPS void sumEvidence(global const Alignment *restrict states,
                                  global const float *restrict models,
                                  global const float *restrict frames,
                                  global float *restrict group_sums)
{
    local float item_sums[EVIDENCE_COUNT * ITEM_PITCH];
    global const Alignment *state = states + get_group_id(1);
    ViewPair views = state->views;
    Level from = views.model, to = views.frame;
    if (state->level >= 0 || get_group_id(0) >= from.height)
        return;
    Floats sums[EVIDENCE_COUNT];
#pragma unroll
    for (int i = 0; i < EVIDENCE_COUNT; i++)
        sums[i] = 0.0f;
    FOR_EACH_SHARE (u, v, from) {
        Vectors own = points_at(from, u, v, channel_at(models, from, CHANNEL_INVERSE_DEPTH, u, v));
        add_geometry(sums, surface_at(models, from, u, v, views.frame_from_model, state->depth),
                     is_on_shell(own, &state->shell), frames, to, state);
    }
    from = level_at(from, TEXTURE_LEVEL);
    to = level_at(to, TEXTURE_LEVEL);
    if (HAS_COLOR)
        FOR_EACH_SHARE (u, v, from)
            add_texture(sums, surface_at(models, from, u, v, views.frame_from_model, state->depth),
                        frames, to, state);
    sum_group(sums, EVIDENCE_COUNT, item_sums, group_sums);
}

#pragma OPENCL FP_CONTRACT OFF
