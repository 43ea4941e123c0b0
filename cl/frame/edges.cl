/*
 * Removes flying pixels and lone specks. `jump` is the step between neighbours, as a share of the
 * depth, that separates two surfaces. Most thresholds here are multiples of it.
 */

/*
 * A pixel this close to a neighbour, or to where the neighbour's surface leads, belongs to that
 * surface. By default it is 2 pixel widths, a slope of 63 degrees.
 */
#define CLOSE 0.2f
/* A surface may be this steep if its slope is constant: by default 30 pixel widths, 88 degrees. */
#define STEEPEST 3.0f
/* Even a plane's depth curves in perspective, so a step may differ from the last by this share. */
#define SLOPE_CHANGE 0.25f
/*
 * A flying pixel splits one jump into two smaller steps, so its two neighbours are compared too.
 * The limit lies midway between one jump and the two that those steps could add up to.
 */
#define ACROSS 1.5f
/* A speck has fewer than SPECK_SIZE pixels of its own surface within SPECK_RADIUS. */
#define SPECK_RADIUS 2
#define SPECK_SIZE 5
/*
 * A pixel this close to all four neighbours is kept without further tests: two such steps stay
 * below ACROSS, and the five pixels reach SPECK_SIZE.
 */
#define INTERIOR 0.7f

/* True if the pixel continues the surface that lies in the direction (du, dv) from it. */
INLINE bool continues(global const float *depth, int u, int v, int du, int dv, float jump,
                      FrameParams frame)
{
    float z = depth[v * frame.width + u];
    float first = depth_at(depth, u + du, v + dv, frame);
    float second = depth_at(depth, u + 2 * du, v + 2 * dv, frame);
    float third = depth_at(depth, u + 3 * du, v + 3 * dv, frame);
    float slack = CLOSE * jump * z + SLOPE_CHANGE * abs_diff(first, second);
    return same_surface(z, first, CLOSE, jump) ||
           (same_surface(first, second, STEEPEST, jump) &&
            abs_diff(z - first, first - second) < slack &&
            abs_diff(first - second, second - third) < slack);
}

/* A flying pixel lies at a jump and continues neither the surface before it nor the one after. */
INLINE bool is_flying(global const float *depth, int u, int v, int du, int dv, float jump,
                      FrameParams frame)
{
    float z = depth[v * frame.width + u];
    float before = depth_at(depth, u - du, v - dv, frame);
    float after = depth_at(depth, u + du, v + dv, frame);
    before = before > 0.0f ? before : z;
    after = after > 0.0f ? after : z;
    if (same_surface(z, before, 1.0f, jump) && same_surface(z, after, 1.0f, jump) &&
        same_surface(before, after, ACROSS, jump))
        return false;
    return !continues(depth, u, v, du, dv, jump, frame) &&
           !continues(depth, u, v, -du, -dv, jump, frame);
}

INLINE bool is_speck(global const float *depth, int u, int v, float jump, FrameParams frame)
{
    float z = depth[v * frame.width + u];
    int size = 0;
    for (int dv = -SPECK_RADIUS; dv <= SPECK_RADIUS; dv++)
        for (int du = -SPECK_RADIUS; du <= SPECK_RADIUS; du++)
            size += same_surface(z, depth_at(depth, u + du, v + dv, frame), SPECK_RADIUS, jump);
    return size < SPECK_SIZE;
}

kernel PER_PIXEL void filterEdges(global const float *depth, global float *filtered,
                                  global uchar *statuses, float jump, FrameParams frame)
{
    int u = get_global_id(0), v = get_global_id(1), pixel = v * frame.width + u;
    if (u >= frame.width)
        return;
    float z = depth[pixel];
    bool inside = same_surface(z, depth_at(depth, u - 1, v, frame), INTERIOR, jump) &&
                  same_surface(z, depth_at(depth, u + 1, v, frame), INTERIOR, jump) &&
                  same_surface(z, depth_at(depth, u, v - 1, frame), INTERIOR, jump) &&
                  same_surface(z, depth_at(depth, u, v + 1, frame), INTERIOR, jump);
    if (z > 0.0f && !inside &&
        (is_flying(depth, u, v, 1, 0, jump, frame) || is_flying(depth, u, v, 0, 1, jump, frame) ||
         is_speck(depth, u, v, jump, frame))) {
        z = 0.0f;
        statuses[pixel] = PIXEL_EDGE;
    }
    filtered[pixel] = z;
}
