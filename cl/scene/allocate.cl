/* Finds the blocks that a frame's surfaces need and the table lacks. It needs table.cl and
 * readings.cl. */

/*
 * In voxels. Readings are taken up to SPACING apart along a surface, and blocks are made within
 * MARGIN of them. That covers the cubes that the surface cuts, which reach half a voxel into a
 * block.
 */
#define SPACING 2.5f
#define MARGIN 1.75f

INLINE float reading_at(global const float *readings, int u, int v, const ViewParams *view)
{
    bool is_inside = (uint)u < (uint)view->width && (uint)v < (uint)view->height;
    return is_inside ? readings[v * view->width + u] : 0.0f;
}

/*
 * True if the reading's neighbours on all sides lie on a plane with it, within the truncation.
 * Greater noise gives no surface, and would fill space with blocks frame after frame.
 */
INLINE bool is_steady(global const float *readings, int u, int v, const ViewParams *view)
{
    bool steady = true;
    for (int i = 0; i < 4; i++) {
        int du = i % 3 - 1, dv = i / 3 - 1;
        float before = reading_at(readings, u + du, v + dv, view);
        float after = reading_at(readings, u - du, v - dv, view);
        steady &= fabs(before + after - 2.0f * readings[v * view->width + u]) < TRUNCATION;
    }
    return steady;
}

INLINE int block_at(float place, int origin)
{
    int voxel = (int)place;
    return ((voxel - (place < voxel)) >> 3) + origin;
}

/* Appends keys for insert.cl, some more than once. It counts those past `room` too. */
kernel PER_PIXEL void findMissingBlocks(TABLE_PARAMETERS, global const float *readings,
                                        global const float2 *rays, FrameParams frame,
                                        ViewParams view, global int4 *keys, global uint *count,
                                        uint room)
{
    int left = get_global_id(0) * TILE_SIDE, top = get_global_id(1) * TILE_SIDE;
    float first = reading_at(readings, left, top, &view);
    float span = SPACING * view.fx * facing_of(first); /* in pixels, times the depth */
    int step = first == 0.0f ? 2 : span > 4.0f * first ? 4 : span > first ? 2 : 1;
    for (int v = top; v < top + TILE_SIDE; v += step) {
        for (int u = left; u < left + TILE_SIDE; u += step) {
            float z = reading_at(readings, u, v, &view);
            if (z == 0.0f)
                continue;
            float2 ray = ray_at(u * frame.stride, v * frame.stride, rays, frame);
            float3 p = transform_point(view.from_camera, point_on(ray, z));
            int x0 = block_at(p.x - MARGIN, view.origin[0]),
                x1 = block_at(p.x + MARGIN, view.origin[0]);
            int y0 = block_at(p.y - MARGIN, view.origin[1]),
                y1 = block_at(p.y + MARGIN, view.origin[1]);
            int z0 = block_at(p.z - MARGIN, view.origin[2]),
                z1 = block_at(p.z + MARGIN, view.origin[2]);
            for (int k = z0; k <= z1; k++)
                for (int y = y0; y <= y1; y++)
                    for (int x = x0; x <= x1; x++)
                        if (find_entry(TABLE, (int3)(x, y, k)) == SLOT_EMPTY &&
                            is_steady(readings, u, v, &view)) {
                            uint index = atomic_inc(count);
                            if (index < room)
                                keys[index] = (int4)(x, y, k, 1);
                        }
        }
    }
}
