/*
 * Finds corners by the smaller eigenvalue of the structure tensor (Shi and Tomasi 1994, "Good
 * features to track").
 */

#include "recognise/layout.h"
#include "track/views.cl"

#pragma OPENCL FP_CONTRACT ON

/* Its window has five pixels a side. `strengths` is laid out as the pyramid's depths are. */
kernel PER_PIXEL void measureCorners(global const float *restrict pyramid, Level level,
                                     global float *restrict strengths)
{
    int u = get_global_id(0) * LANES, v = get_global_id(1);
    if (u >= level.width)
        return;
    Floats rows[3][7], xx = 0.0f, xy = 0.0f, yy = 0.0f, least = INFINITY;
#pragma unroll
    for (int y = 0; y < 7; y++) {
#pragma unroll
        for (int x = 0; x < 7; x++) {
            rows[y % 3][x] = channel_at(pyramid, level, CHANNEL_INTENSITY, u + x - 3, v + y - 3);
            least = lesser(least, rows[y % 3][x]);
        }
#pragma unroll
        for (int x = 1; x < 6; x++) {
            if (y < 2)
                continue;
            float weight = (3 - abs(x - 3)) * (3 - abs(y - 4)) * (0.25f / 81);
            Floats across = rows[(y + 2) % 3][x + 1] - rows[(y + 2) % 3][x - 1];
            Floats down = rows[y % 3][x] - rows[(y + 1) % 3][x];
            xx += weight * across * across;
            xy += weight * across * down;
            yy += weight * down * down;
        }
    }
    Floats spread = sqrt(0.25f * (xx - yy) * (xx - yy) + xy * xy), mean = 0.5f * (xx + yy);
    /* Steps along a slanted edge are no corners, so a little of the larger eigenvalue counts
     * against. */
    Floats strength = mean - spread - 0.08f * (mean + spread);
    store_channel(((least > 0.0f) & (strength > 0.0f)) ? sqrt(strength) : 0.0f, strengths, level,
                  CHANNEL_INVERSE_DEPTH, u, v);
}

/* A work-item takes a cell. A corner on an edge in depth belongs to the nearer side. */
kernel PER_PIXEL void pickCorners(global const float *pyramid, global const float *strengths,
                                  Level level, int number, int first, global Corner *corners)
{
    int columns = level.width / CORNER_CELL_PIXELS, column = get_global_id(0),
        row = get_global_id(1);
    if (column >= columns)
        return;
    strengths += level.start;
    Corner best = {.level = number};
    for (int v = row * CORNER_CELL_PIXELS; v < (row + 1) * CORNER_CELL_PIXELS; v++)
        for (int u = column * CORNER_CELL_PIXELS; u < (column + 1) * CORNER_CELL_PIXELS; u++)
            if (strengths[v * level.width + u] > best.strength)
                best = (Corner){strengths[v * level.width + u], 0.0f, u, v, number};
    /* A strength above 0 lies at least three pixels inside the image. */
    global const float *depths = pyramid + channel_start(level, CHANNEL_INVERSE_DEPTH);
    int centre = best.v * level.width + best.u;
    float nearest = 0.0f;
    for (int i = 0; i < 25 && best.strength > 0.0f; i++) {
        int pixel = centre + (i / 5 - 2) * level.width + i % 5 - 2;
        nearest = depths[pixel] > nearest ? depths[pixel] : nearest;
        best.strength = strengths[pixel] > best.strength ? 0.0f : best.strength;
    }
    bool is_smooth =
        (nearest - depths[centre]) * level.sharpness < 2.0f * DEPTH_SPREAD_MAX_PIXELS * nearest;
    best.inverse_depth = is_smooth ? depths[centre] : nearest;
    best.strength = best.inverse_depth > 0.0f ? best.strength : 0.0f;
    corners[first + row * columns + column] = best;
}

#pragma OPENCL FP_CONTRACT OFF
