/* Finds what has changed between two frames of a camera that may be fixed. */

#include "track/views.cl"

#pragma OPENCL FP_CONTRACT ON

typedef struct {
    Truths is_same, is_different; /* neither holds for a point that is hidden or out of view */
} Comparison;

INLINE Comparison compare(Vectors point, Floats intensity, global const float *frame, Level level)
{
    Projection to = project(point, frame, level);
    Floats seen = sample_at(frame, level, CHANNEL_INTENSITY, to.u, to.v).value;
    Truths is_same = is_within(to, 0.5f * INLIER_GATE_PIXELS, level) &
                     ((abs_diff(seen, intensity) < CHANGE_MIN_GREYS) | (seen * intensity == 0.0f));
    return (Comparison){is_same,
                        to.is_matched & !is_same & (to.behind > -MOVER_CLEARANCE_FRACTION)};
}

/*
 * A work-item takes a row of the earlier frame, which is the pair's model. It gives `changed` that
 * row with confidence only where the pixels have changed, and adds to `counts`, zeros at first.
 */
kernel PER_PIXEL void findChanges(global const float *earlier, global const float *frame,
                                  ViewPair views, global float *changed, global Changes *counts)
{
    Level level = views.model;
    int v = get_global_id(0);
    if (v >= level.height)
        return;
    Floats still = 0.0f, different = 0.0f, left_behind = 0.0f, one = 1.0f;
    for (int u = 0; u < level.width; u += LANES) {
        Floats w = channel_at(earlier, level, CHANNEL_INVERSE_DEPTH, u, v);
        Floats intensity = channel_at(earlier, level, CHANNEL_INTENSITY, u, v);
        Vectors point = points_at(level, u, v, w);
        Comparison fixed = compare(point, intensity, frame, views.frame);
        Comparison moved = compare(transformed(views.frame_from_model, point, 1.0f), intensity,
                                   frame, views.frame);
        Floats is_changed = (w > 0.0f) & fixed.is_different ? one : 0.0f;
        still += (w > 0.0f) & fixed.is_same ? one : 0.0f;
        different += is_changed;
        left_behind += (w > 0.0f) & fixed.is_same & moved.is_different ? one : 0.0f;
        store_channel(w, changed, level, CHANNEL_INVERSE_DEPTH, u, v);
        store_channel(intensity, changed, level, CHANNEL_INTENSITY, u, v);
        store_channel(is_changed, changed, level, CHANNEL_CONFIDENCE, u, v);
    }
    atomic_add(&counts->still, (uint)sum_of_lanes(still));
    atomic_add(&counts->changed, (uint)sum_of_lanes(different));
    atomic_add(&counts->left_behind, (uint)sum_of_lanes(left_behind));
}

#pragma OPENCL FP_CONTRACT OFF
