/*
 * Counts a frame's pixels with depth, and tests whether its colour is registered with its depth. If
 * so, intensity mostly changes more across an edge in depth than a little to either side of it. If
 * not, that happens half of the time.
 */

#include "track/state.h"

/* The absolute difference between a pixel's two neighbours, or -1 if either has no value. */
INLINE float change_across(global const float *channel, int pixel, int step)
{
    float before = channel[pixel - step], after = channel[pixel + step];
    return before > 0.0f && after > 0.0f ? fabs(after - before) : -1.0f;
}

/* A work-item takes a row of the finest level, and adds to `statistics`, which starts as zeros. */
kernel PER_PIXEL void gatherStatistics(global const float *pyramid, Level level,
                                       global FrameStatistics *statistics)
{
    int v = get_global_id(0) + EDGE_ASIDE_PIXELS + 1;
    if (v >= level.height - EDGE_ASIDE_PIXELS - 1)
        return;
    global const float *depth = pyramid + channel_start(level, CHANNEL_INVERSE_DEPTH);
    global const float *intensity = pyramid + channel_start(level, CHANNEL_INTENSITY);
    FrameStatistics own = {0};
    for (int u = EDGE_ASIDE_PIXELS + 1; u < level.width - EDGE_ASIDE_PIXELS - 1; u++) {
        int pixel = v * level.width + u;
        own.surface += depth[pixel] > 0.0f;
        for (int axis = 0; axis < 2; axis++) {
            int step = axis ? level.width : 1;
            if (change_across(depth, pixel, step) * level.sharpness <=
                EDGE_JUMP_MIN_PIXELS * depth[pixel + step])
                continue;
            float on_edge = change_across(intensity, pixel, step);
            for (int side = -EDGE_ASIDE_PIXELS; side <= EDGE_ASIDE_PIXELS;
                 side += 2 * EDGE_ASIDE_PIXELS) {
                float aside = change_across(intensity, pixel + side * step, step);
                own.edges_for += aside >= 0.0f && on_edge > aside;
                own.edges_against += on_edge >= 0.0f && on_edge < aside;
            }
        }
    }
    atomic_add(&statistics->surface, own.surface);
    atomic_add(&statistics->edges_for, own.edges_for);
    atomic_add(&statistics->edges_against, own.edges_against);
}
