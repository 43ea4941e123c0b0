/* The levels of a pyramid, by a box filter that does not blend depths across edges. See state.h. */
#pragma once

#include "track/views.cl"

#pragma OPENCL FP_CONTRACT ON

/* The values within one pixel of a level. */
typedef struct {
    Floats sum, count, least, most;
} Mean;

/* This is a function, because Mesa misreads a constant struct of wide vectors. */
INLINE Mean no_values(void)
{
    Mean mean;
    mean.sum = mean.count = mean.most = 0.0f;
    mean.least = INFINITY;
    return mean;
}

INLINE void add_value(Mean *mean, Floats value)
{
    mean->sum += value;
    mean->count += value > 0.0f ? (Floats)1.0f : 0.0f;
    mean->least = value > 0.0f ? lesser(mean->least, value) : mean->least;
    mean->most = greater(mean->most, value);
}

/* 0 unless at least half of the pixel has values. */
INLINE Floats mean_of(Mean mean, int side)
{
    return 2.0f * mean.count >= side * side ? mean.sum / mean.count : 0.0f;
}

/* For depth or its inverse. It is also 0 if the pixel spans an edge. */
INLINE Floats surface_mean_of(Mean mean, int side, Level level)
{
    Truths is_one_surface =
        (mean.most - mean.least) * level.sharpness < DEPTH_SPREAD_MAX_PIXELS * mean.least;
    return is_one_surface ? mean_of(mean, side) : 0.0f;
}

/* The other levels, from the finest. The grid has the rows of all of them, for each channel. */
kernel PER_PIXEL void downsampleLevels(Level finest, global float *pyramid)
{
    int u = get_global_id(0) * LANES, v = get_global_id(1) / CHANNELS, side = 2;
    int channel = get_global_id(1) % CHANNELS;
    Level level = coarser(finest);
    for (; v >= level.height; side *= 2) {
        v -= level.height;
        level = coarser(level);
    }
    if (u >= level.width)
        return;
    global const int *values = (global const int *)pyramid + channel_start(finest, channel);
    Ints columns = u + LOAD(lane_numbers);
    Ints first = (v * finest.width + (columns < level.width ? columns : 0)) * side;
    Mean mean = no_values();
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            Ints pixel = first + row * finest.width + column, value;
            gather(values, &pixel, &value, 1);
            add_value(&mean, VECTOR(as_float)(value));
        }
    }
    store_channel(channel == CHANNEL_INVERSE_DEPTH ? surface_mean_of(mean, side, level)
                                                   : mean_of(mean, side),
                  pyramid, level, channel, u, v);
}

/* Copies a finest level to another place. */
kernel PER_PIXEL void copyLevel(global const float *source, Level from, global float *target,
                                Level to)
{
    int u = get_global_id(0) * LANES, v = get_global_id(1);
    for (int channel = 0; channel < CHANNELS && u < from.width; channel++)
        store_channel(channel_at(source, from, channel, u, v), target, to, channel, u, v);
}

#pragma OPENCL FP_CONTRACT OFF
