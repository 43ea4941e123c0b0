/*
 * Removes flying pixels and lone specks. `jump` is the step, as a share of the depth, that parts
 * two surfaces; the other thresholds follow from it.
 */

/* A pixel this close to a neighbour, or to where its surface leads, belongs to that surface. */
#define CLOSE 0.2f
/* A surface may be this much steeper than `jump` if it is steady: 88 degrees by default. */
#define STEEPEST 3.0f
/* A speck has fewer than this many pixels of its surface in the 5x5 around it. */
#define SPECK_SIZE 5

/* True if the pixel carries on the surface that lies to one side of it. */
INLINE bool continues(global const float *depth, int u, int v, int du, int dv, float jump,
                      FrameParams frame)
{
    float z = depth[v * frame.width + u];
    float first = depth_at(depth, u + du, v + dv, frame);
    float second = depth_at(depth, u + 2 * du, v + 2 * dv, frame);
    float third = depth_at(depth, u + 3 * du, v + 3 * dv, frame);
    float slack = CLOSE * jump * z + 0.25f * abs_diff(first, second);
    return same_surface(z, first, CLOSE, jump) ||
           (same_surface(first, second, STEEPEST, jump) &&
            abs_diff(z - first, first - second) < slack &&
            abs_diff(first - second, second - third) < slack);
}

/* A flying pixel hangs at a jump and belongs to neither side. */
INLINE bool flies(global const float *depth, int u, int v, int du, int dv, float jump,
                  FrameParams frame)
{
    float z = depth[v * frame.width + u];
    float before = depth_at(depth, u - du, v - dv, frame);
    float after = depth_at(depth, u + du, v + dv, frame);
    before = before > 0.0f ? before : z;
    after = after > 0.0f ? after : z;
    if (same_surface(z, before, 1.0f, jump) && same_surface(z, after, 1.0f, jump) &&
        same_surface(before, after, 1.5f, jump))
        return false;
    return !continues(depth, u, v, du, dv, jump, frame) &&
           !continues(depth, u, v, -du, -dv, jump, frame);
}

INLINE bool is_speck(global const float *depth, int u, int v, float jump, FrameParams frame)
{
    float z = depth[v * frame.width + u];
    int size = 0;
    for (int dv = -2; dv <= 2; dv++)
        for (int du = -2; du <= 2; du++)
            size += same_surface(z, depth_at(depth, u + du, v + dv, frame), 2.0f, jump);
    return size < SPECK_SIZE;
}

kernel PER_PIXEL void filterEdges(global const float *depth, global float *filtered,
                                  global uchar *statuses, float jump, FrameParams frame)
{
    int u = get_global_id(0), v = get_global_id(1), pixel = v * frame.width + u;
    if (u >= frame.width)
        return;
    float z = depth[pixel];
    /* Nearly every pixel lies well inside a surface, and needs no closer look. */
    bool inside = same_surface(z, depth_at(depth, u - 1, v, frame), 0.7f, jump) &&
                  same_surface(z, depth_at(depth, u + 1, v, frame), 0.7f, jump) &&
                  same_surface(z, depth_at(depth, u, v - 1, frame), 0.7f, jump) &&
                  same_surface(z, depth_at(depth, u, v + 1, frame), 0.7f, jump);
    if (z > 0.0f && !inside &&
        (flies(depth, u, v, 1, 0, jump, frame) || flies(depth, u, v, 0, 1, jump, frame) ||
         is_speck(depth, u, v, jump, frame))) {
        z = 0.0f;
        statuses[pixel] = PIXEL_EDGE;
    }
    filtered[pixel] = z;
}
