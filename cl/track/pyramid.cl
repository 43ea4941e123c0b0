/* Makes the finest level of a pyramid from a depth map. */

#include "scene/readings.cl"
#include "scene/view.cl"
#include "track/levels.cl"

#pragma OPENCL FP_CONTRACT ON

/*
 * The finest level, each pixel from `side` x `side` readings. It undoes the lens's distortion. If
 * `takes_all_color`, a pixel without a reading has its colour too.
 */
kernel PER_PIXEL void downsampleReadings(global const int *readings, global const int *colors,
                                         ViewParams view, float voxels_per_metre, int side,
                                         int takes_all_color, Level level, global float *pyramid)
{
    int u = get_global_id(0) * LANES, v = get_global_id(1);
    if (u >= level.width)
        return;
    Mean depth = no_values(), intensity = no_values();
    Ints left = (u + LOAD(lane_numbers)) * side;
    for (int row = v * side; row < (v + 1) * side; row++) {
        for (int column = 0; column < side; column++) {
            Floats x = (FLOATS(left + column) - view.cx) * (1.0f / view.fx);
            Ints pixel = pixel_at(x, (row - view.cy) * (1.0f / view.fy), left >= 0, &view), value;
            gather(readings, &pixel, &value, 1);
            add_value(&depth, pixel >= 0 ? depth_of(VECTOR(as_float)(value)) : 0.0f);
            if (!HAS_COLOR)
                continue;
            gather(colors, &pixel, &value, 1);
            Floats sum = FLOATS((value & 255) + 2 * (value >> 8 & 255) + (value >> 16 & 255));
            Truths has_color = (pixel >= 0) & ((value >> 24 | takes_all_color) != 0);
            add_value(&intensity, has_color ? 1.0f + 0.25f * sum : 0.0f);
        }
    }
    Floats z = surface_mean_of(depth, side, level);
    store_channel(z > 0.0f ? voxels_per_metre / z : 0.0f, pyramid, level, CHANNEL_INVERSE_DEPTH, u,
                  v);
    store_channel(mean_of(intensity, side), pyramid, level, CHANNEL_INTENSITY, u, v);
    store_channel(z > 0.0f ? (Floats)(1.0f / FULL_CONFIDENCE_VIEWS) : 0.0f, pyramid, level,
                  CHANNEL_CONFIDENCE, u, v);
}

#pragma OPENCL FP_CONTRACT OFF
