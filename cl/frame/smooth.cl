/*
 * A bilateral filter for depth. Neighbours count only in opposite pairs, so a slanted surface
 * stays where it is beside a hole, an edge or the image's border.
 */

/*
 * In metres: neighbours farther than this in depth are ignored. It is a chosen margin above a
 * Kinect's noise, which grows with depth, and it is capped so that a 10 cm step is never blurred.
 */
#define REACH_NEAR 0.015f
#define REACH_PER_METRE 0.01f
#define REACH_MAX 0.08f

INLINE Floats reach_at(Floats z)
{
    return lesser(REACH_NEAR + REACH_PER_METRE * z, REACH_MAX);
}

/* `setting` is the radius in pixels. No pixel is dropped, so `statuses` is not used. */
kernel PER_PIXEL void smoothDepth(global const float *depth, global float *smoothed,
                                  global uchar *statuses, float setting, FrameParams frame)
{
    int u = get_global_id(0) * LANES, v = get_global_id(1), radius = setting;
    if (u >= frame.width)
        return;
    Floats z = pixels_at(depth, u, v, frame), inverse_reach = 1.0f / reach_at(z);
    Floats shift = 0.0f, total = 1.0f;
    int down = min(radius, min(v, frame.height - 1 - v));
    for (int dv = 0; dv <= down; dv++) {
        for (int du = dv ? -radius : 1; du <= radius; du++) {
            Floats a = pixels_at(depth, u + du, v + dv, frame);
            Floats b = pixels_at(depth, u - du, v - dv, frame);
            Floats apart = greater(abs_diff(a, z), abs_diff(b, z)) * inverse_reach;
            /* Tukey's weight, which is exactly 0 beyond the reach. */
            Floats weight = lesser(a, b) > 0.0f ? greater(1.0f - apart * apart, 0.0f) : 0.0f;
            shift += weight * weight * ((a - z) + (b - z));
            total += 2.0f * (weight * weight);
        }
    }
    store_pixels(z > 0.0f ? z + shift / total : 0.0f, smoothed, u, v, frame);
}
