/*
 * Keeps moving objects (movers) out of a scene. A point has moved if it violates free space: it
 * lies where a key frame saw through to a surface behind. Such points mark their tiles with their
 * depths, and all readings at those depths in nearby tiles are dropped. That also takes the parts
 * of the object that have not yet left their old place.
 */

#include "track/state.h"

enum { SAMPLES = MOVER_TILES * MOVER_TILE_SAMPLES };

INLINE bool is_seen_through(global const float *views, Level level, float3 p)
{
    float x = p.x / p.z * level.fx + level.cx + 0.5f, y = p.y / p.z * level.fy + level.cy + 0.5f;
    if (!(p.z > 0.0f && x >= 0.0f && x < level.width && y >= 0.0f && y < level.height))
        return false;
    for (int v = max((int)y - 1, 0); v <= min((int)y + 1, level.height - 1); v++) {
        for (int u = max((int)x - 1, 0); u <= min((int)x + 1, level.width - 1); u++) {
            int pixel = v * level.width + u;
            if (views[channel_start(level, CHANNEL_INVERSE_DEPTH) + pixel] * p.z >
                    1.0f - MOVER_CLEARANCE_FRACTION ||
                views[channel_start(level, CHANNEL_CONFIDENCE) + pixel] <
                    MOVER_BACKGROUND_CONFIDENCE_MIN)
                return false;
        }
    }
    return true;
}

/* A bit for a depth's bin. There are four bins to a doubling, read from the float's own bits. */
INLINE uint bit_of(float metres)
{
    return 1U << (as_uint(metres) >> 21 & 31);
}

/*
 * A work-item takes one of SAMPLES x SAMPLES pixels. `marks`, zeros at first, gets the count of
 * those that moved, and then each tile's bits for their depths.
 */
kernel PER_PIXEL void findMovers(global const float *depth, global const float2 *rays,
                                 FrameParams frame, global const float *views, Witnesses witnesses,
                                 global uint *marks)
{
    int x = get_global_id(0), y = get_global_id(1);
    int u = (2 * x + 1) * frame.width / (2 * SAMPLES),
        v = (2 * y + 1) * frame.height / (2 * SAMPLES);
    float z = x < SAMPLES ? depth[v * frame.width + u] : 0.0f;
    bool has_moved = false;
    for (int i = 0; i < witnesses.count && z > 0.0f && !has_moved; i++)
        has_moved = is_seen_through(
            views, witnesses.views[i],
            transform_point(witnesses.view_from_frame[i], point_on(ray_at(u, v, rays, frame), z)));
    if (!has_moved)
        return;
    uint bit = bit_of(z);
    atomic_inc(marks);
    atomic_or(&marks[1 + y / MOVER_TILE_SAMPLES * MOVER_TILES + x / MOVER_TILE_SAMPLES],
              bit | rotate(bit, 1U) | rotate(bit, 31U));
}

/* A work-item takes the part of a row that lies in one tile. */
kernel PER_PIXEL void dropMovers(global const float *depth, global uchar *statuses,
                                 FrameParams frame, global const uint *marks)
{
    int v = get_global_id(0), column = get_global_id(1), row = v * MOVER_TILES / frame.height;
    if (v >= frame.height || marks[0] < MOVERS_MIN_FRACTION * SAMPLES * SAMPLES)
        return;
    uint bits = 0;
    for (int y = max(row - MOVER_RADIUS_TILES, 0);
         y <= min(row + MOVER_RADIUS_TILES, MOVER_TILES - 1); y++)
        for (int x = max(column - MOVER_RADIUS_TILES, 0);
             x <= min(column + MOVER_RADIUS_TILES, MOVER_TILES - 1); x++)
            bits |= marks[1 + y * MOVER_TILES + x];
    int end = v * frame.width + (column + 1) * frame.width / MOVER_TILES;
    for (int pixel = v * frame.width + column * frame.width / MOVER_TILES; bits && pixel < end;
         pixel++)
        if (gives_point(statuses[pixel]) && bits & bit_of(depth[pixel]))
            statuses[pixel] = PIXEL_MOVED;
}
