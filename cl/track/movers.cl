/*
 * Keeps moving objects (movers) out of a scene. A point has moved if it violates free space: more
 * key frames saw through it to a surface behind than saw it. Such points mark their tiles with
 * their depths, and all readings at those depths in nearby tiles are dropped. That also takes the
 * parts of the object that have not yet left their old place.
 */

#include "track/state.h"

enum { SAMPLES = MOVER_TILES * MOVER_TILE_SAMPLES };
/* A hand before the lens spans many tiles, so the nearest movers also mark this one, for the whole
 * view. */
enum {
    WHOLE_VIEW = MOVER_TILES * MOVER_TILES,
    WHOLE_VIEW_SAMPLES_MIN = 8 * MOVER_TILE_SAMPLES_MIN
};

/* 1 if the view saw through the point and all around it, -1 if it saw the point, and else 0. */
INLINE int vote_on(global const float *views, Level level, float3 p)
{
    float x = p.x / p.z * level.fx + level.cx + 0.5f, y = p.y / p.z * level.fy + level.cy + 0.5f;
    if (!(p.z > 0.0f && x >= 0.0f && x < level.width && y >= 0.0f && y < level.height))
        return 0;
    int through = 1, seen = 0;
#pragma unroll
    for (int i = 0; i < 9; i++) {
        int pixel = clamp((int)y + i / 3 - 1, 0, level.height - 1) * level.width +
                    clamp((int)x + i % 3 - 1, 0, level.width - 1);
        float behind = 1.0f - views[channel_start(level, CHANNEL_INVERSE_DEPTH) + pixel] * p.z;
        int is_sure = views[channel_start(level, CHANNEL_CONFIDENCE) + pixel] >=
                      MOVER_BACKGROUND_CONFIDENCE_MIN;
        through &= is_sure & (behind > MOVER_CLEARANCE_FRACTION);
        seen |= is_sure & (fabs(behind) < MOVER_CLEARANCE_FRACTION);
    }
    return through - seen;
}

/* A bit for a depth's bin. There are four bins to a doubling, read from the float's own bits. */
INLINE uint bit_of(float metres)
{
    return 1U << (as_uint(metres) >> 21 & 31);
}

INLINE void mark(global uint *tile, float z)
{
    uint bit = bit_of(z);
    atomic_inc(tile);
    atomic_or(tile + 1, bit | rotate(bit, 1U) | rotate(bit, 31U));
}

/*
 * A work-item takes one of SAMPLES x SAMPLES pixels. `marks`, zeros at first, gets for each tile
 * the count of those that moved, and the bits of their depths.
 */
kernel PER_PIXEL void findMovers(global const float *depth, global const float2 *rays,
                                 FrameParams frame, global const float *views,
                                 global const Witnesses *witnesses, global uint *marks)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= SAMPLES)
        return;
    int u = (2 * x + 1) * frame.width / (2 * SAMPLES),
        v = (2 * y + 1) * frame.height / (2 * SAMPLES);
    float z = depth[v * frame.width + u];

    float3 point = point_on(ray_at(u, v, HAS_RAYS ? rays : 0, frame), z);
    int votes = 0;
    for (int i = 0; i < witnesses->count && z > 0.0f; i++) {
        float view_from_frame[12];
        for (int k = 0; k < 12; k++)
            view_from_frame[k] = witnesses->view_from_frame[12 * i + k];
        votes += vote_on(views, witnesses->views[i], transform_point(view_from_frame, point));
    }
    if (votes <= 0)
        return;
    mark(marks + 2 * (y / MOVER_TILE_SAMPLES * MOVER_TILES + x / MOVER_TILE_SAMPLES), z);
    if (z < NEAREST_TRUSTED_FRACTION * witnesses->depth)
        mark(marks + 2 * WHOLE_VIEW, z);
}

/* A work-item takes the part of a row that lies in one tile. */
kernel PER_PIXEL void dropMovers(global const float *depth, global uchar *statuses,
                                 FrameParams frame, global const uint2 *marks)
{
    int v = get_global_id(0), column = get_global_id(1), row = v * MOVER_TILES / frame.height;
    if (v >= frame.height)
        return;
    uint bits = marks[WHOLE_VIEW].x >= WHOLE_VIEW_SAMPLES_MIN ? marks[WHOLE_VIEW].y : 0;
    for (int y = max(row - MOVER_RADIUS_TILES, 0);
         y <= min(row + MOVER_RADIUS_TILES, MOVER_TILES - 1); y++)
        for (int x = max(column - MOVER_RADIUS_TILES, 0);
             x <= min(column + MOVER_RADIUS_TILES, MOVER_TILES - 1); x++)
            bits |= marks[y * MOVER_TILES + x].x >= MOVER_TILE_SAMPLES_MIN
                        ? marks[y * MOVER_TILES + x].y
                        : 0;
    int end = v * frame.width + (column + 1) * frame.width / MOVER_TILES;
    for (int pixel = v * frame.width + column * frame.width / MOVER_TILES; bits && pixel < end;
         pixel++)
        if (gives_point(statuses[pixel]) && bits & bit_of(depth[pixel]))
            statuses[pixel] = PIXEL_MOVED;
}
