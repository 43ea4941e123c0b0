/* Records straight from raw pixels: the staged chain with no image in between. */

#define INPUT_PARAMETERS                                                                           \
    global const STORED *restrict depth, global const uchar *restrict rgb,                         \
        global const ushort *restrict mask, global const float2 *restrict rays, FrameParams frame, \
        PlacementParams placement
#define INPUT depth, rgb, mask, rays, frame, placement

INLINE float metres_at(global const STORED *depth, uint pixel, DepthParams params)
{
    params.storage = STORAGE; /* a constant lets the compiler drop the other kinds */
    return sizeof(STORED) == sizeof(float) ? metres_from_float(depth[pixel], params)
                                           : metres_from_ushort(depth[pixel], params);
}

INLINE int input_status(INPUT_PARAMETERS, Cell cell, float *z)
{
    uint pixel = pixel_of(cell, frame);
    *z = metres_at(depth, pixel, frame.depth);
    if (!HAS_RANGE) {
        frame.min_depth = -INFINITY;
        frame.max_depth = INFINITY;
    }
    return pixel_status(*z, pixel, HAS_MASK ? mask : 0, HAS_RAYS ? rays : 0, frame);
}

INLINE void input_record(INPUT_PARAMETERS, Cell cell, int status, float z, uint *words)
{
    int stride = STRIDED ? frame.stride : 1;
    float2 ray = ray_at(cell.column * stride, cell.row * stride, HAS_RAYS ? rays : 0, frame);
    uint3 color = COLOR_TYPE ? load_bytes(rgb, pixel_of(cell, frame)) : (uint3)0;
    if (RGB_NORM)
        color = bytes_from_color(normalized_color(color_from_bytes(color)));
    make_record(point_on(ray, z), (float3)0.0f, color, gives_point(status), placement, words);
}

INLINE void input_note_rank(INPUT_PARAMETERS, Cell cell, uint rank)
{
}
