/*
 * The local model is a key frame's own pyramid, into which the frames after it are blended as a
 * running average (Meilland and Comport 2013, "On unifying key-frame and voxel-based dense visual
 * SLAM at large scales"). A point that frames see through loses confidence, and then gives way to
 * the surface behind it. A point that is only hidden stays. So moving objects leave the model, and
 * never enter it.
 */

#include "track/views.cl"

#pragma OPENCL FP_CONTRACT ON

/* `gain` is the frame's intensity over the model's. The frame counts with `confidence_max` at most.
 */
kernel PER_PIXEL void blendView(global float *models, global const float *frames, ViewPair views,
                                float gain, float confidence_max)
{
    Level own = views.model, other = views.frame;
    int u = get_global_id(0) * LANES, v = get_global_id(1);
    if (u >= own.width)
        return;
    /* A row's last vector must not read on into the next row, which another work-item writes. */
    Floats values[CHANNELS];
    for (int channel = 0; channel < CHANNELS; channel++) {
        float lanes[LANES];
        global const float *row = models + channel_start(own, channel) + v * own.width;
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = u + lane < own.width ? row[u + lane] : 0.0f;
        values[channel] = LOAD(lanes);
    }
    Floats w = values[CHANNEL_INVERSE_DEPTH], intensity = values[CHANNEL_INTENSITY];
    Floats confidence = values[CHANNEL_CONFIDENCE];
    Vectors p = transformed(views.frame_from_model, points_at(own, u, v, w), 1.0f);
    Projection to = project(p, frames, other);
    Floats weight =
        lesser(sample_at(frames, other, CHANNEL_CONFIDENCE, to.u, to.v).value, confidence_max);
    Truths agrees = (w > 0.0f) & is_within(to, INLIER_GATE_PIXELS, other);
    Truths is_seen_through = (w > 0.0f) & (to.behind > MOVER_CLEARANCE_FRACTION);
    Floats seen_w = w / (1.0f + to.behind);
    Floats share = (agrees & (confidence < 1.0f)) ? weight / (confidence + weight) : 0.0f;
    confidence = agrees ? lesser(confidence + weight, 1.0f) : confidence;
    confidence = is_seen_through ? confidence - weight : confidence;

    Truths is_gone = is_seen_through & (confidence < 0.5f / FULL_CONFIDENCE_VIEWS);
    if (bits_of_any(is_gone)) {
        /* The surface behind shows at another pixel of the frame, because of parallax. */
        p = transformed(views.frame_from_model, points_at(own, u, v, is_gone ? seen_w : w), 1.0f);
        to = project(p, frames, other);
        Truths is_found = is_gone & is_within(to, ASSOCIATION_GATE_PIXELS, other);
        seen_w = is_found ? seen_w / (1.0f + to.behind) : seen_w;
        share = is_found ? 1.0f : share;
        confidence = is_found ? weight : is_gone ? 1.0f / FULL_CONFIDENCE_VIEWS : confidence;
    }
    store_channel(w + (seen_w - w) * share, models, own, CHANNEL_INVERSE_DEPTH, u, v);
    store_channel(confidence, models, own, CHANNEL_CONFIDENCE, u, v);
    Floats seen = intensity_at(p, vload3(0, views.color_turn), frames, other).value / gain;
    share = (agrees & (intensity == 0.0f)) ? 1.0f
                                           : share; /* some apps save a photo only now and then */
    share = seen > 0.0f ? share : 0.0f;
    store_channel(intensity + (seen - intensity) * share, models, own, CHANNEL_INTENSITY, u, v);
}

#pragma OPENCL FP_CONTRACT OFF
