/*
 * A bilateral filter for depth. Neighbours count only in opposite pairs, so a slanted surface
 * stays where it is beside a hole, an edge or the image's border.
 */

/* Wide enough for a Kinect's noise and steps at that depth, yet always short of 10 cm. */
INLINE float reach_at(float z)
{
    return min(0.015f + 0.01f * z, 0.08f);
}

kernel PER_PIXEL void smoothDepth(global const float *depth, global float *smoothed,
                                  global uchar *statuses, float setting, FrameParams frame)
{
    int u = get_global_id(0), v = get_global_id(1), pixel = v * frame.width + u;
    if (u >= frame.width)
        return;
    float z = depth[pixel], inverse_reach = 1.0f / reach_at(z), shift = 0.0f, total = 1.0f;
    int radius = setting;
    int across = min(radius, min(u, frame.width - 1 - u));
    int down = z > 0.0f ? min(radius, min(v, frame.height - 1 - v)) : -1;
    for (int dv = 0; dv <= down; dv++) {
        for (int du = dv ? -across : 1; du <= across; du++) {
            float a = depth[pixel + dv * frame.width + du],
                  b = depth[pixel - dv * frame.width - du];
            float apart = max(abs_diff(a, z), abs_diff(b, z)) * inverse_reach;
            /* Tukey's weight, which is exactly 0 beyond the reach. */
            float weight = min(a, b) > 0.0f ? max(1.0f - apart * apart, 0.0f) : 0.0f;
            shift += weight * weight * ((a - z) + (b - z));
            total += 2.0f * weight * weight;
        }
    }
    smoothed[pixel] = z + shift / total;
}
