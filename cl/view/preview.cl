/*
 * Draws framed points as discs: x and y in pixels, z away from the viewer. Two passes of
 * atomic_min settle each pixel's point, so the picture is the same on every run.
 */

/* As Splat on the host. */
typedef struct {
    float position[3], normal[3];
    uchar color[4];
} Splat;

#define NO_SPLAT UINT_MAX
#define FAR_OFF 1e5f

/* Surfaces seen from behind rank after all others, which opens a room like a doll's house. */
INLINE uint depth_rank(global const Splat *dot)
{
    float z = clamp(dot->position[2], -FAR_OFF, FAR_OFF) + FAR_OFF;
    return (uint)(z * 1000.0f) + (dot->normal[2] > 0.3f ? 1u << 30 : 0);
}

/* With `winners` null it fills `nearest`; run again, it names the point that is that near. */
kernel PER_PIXEL void splatDots(global const Splat *splats, uint count, global uint *nearest,
                                global uint *winners, float radius, int width, int height)
{
    uint index = get_global_id(0);
    if (index >= count)
        return;
    float2 at = vload2(0, splats[index].position);
    int2 first = max(convert_int2_sat(at - radius), (int2)0);
    int2 last = min(convert_int2_sat(at + radius), (int2)(width - 1, height - 1));
    uint rank = depth_rank(splats + index);
    for (int y = first.y; y <= last.y; y++) {
        for (int x = first.x; x <= last.x; x++) {
            float2 off = (float2)(x, y) + 0.5f - at;
            if (off.x * off.x + off.y * off.y > radius * radius)
                continue;
            if (!winners)
                atomic_min(nearest + y * width + x, rank);
            else if (nearest[y * width + x] == rank)
                atomic_min(winners + y * width + x, index);
        }
    }
}

kernel PER_PIXEL void shadeDots(global const Splat *splats, global const uint *winners,
                                global uchar *rgb, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), pixel = y * width + x;
    if (x >= width)
        return;
    float3 color =
        mix((float3)(0.16f, 0.18f, 0.22f), (float3)(0.07f, 0.08f, 0.1f), (float)y / height);
    if (winners[pixel] != NO_SPLAT) {
        global const Splat *point = splats + winners[pixel];
        float light = fabs(dot(vload3(0, point->normal), (float3)(-0.36f, -0.48f, -0.8f)));
        color = color_from_bytes(convert_uint3(vload3(0, point->color))) * (0.5f + 0.6f * light);
    }
    vstore3(convert_uchar3(bytes_from_color(color)), pixel, rgb);
}
