/*
 * Draws projected points (splats) as round dots: x and y in pixels, z away from the viewer. Two
 * passes of atomic_min choose each pixel's point, so the picture is the same on every run.
 */

/* As Splat on the host. */
typedef struct {
    float position[3], normal[3];
    uchar color[4];
} Splat;

#define NO_SPLAT UINT_MAX
/* Depth is clamped to this many pixels either way, so that in thousandths it stays below 2^30. */
#define DEPTH_MAX 1e5f
#define RANKS_PER_PIXEL 1000.0f
#define BEHIND_ALL (1u << 30)
/* A surface is seen from behind once it is 17 degrees past edge-on, a margin for noise. */
#define BACK_FACING 0.3f

/* Chosen by eye. The light comes from the upper left, and has unit length. */
#define BACKGROUND_TOP (float3)(0.16f, 0.18f, 0.22f)
#define BACKGROUND_BOTTOM (float3)(0.07f, 0.08f, 0.1f)
#define TO_LIGHT (float3)(-0.36f, -0.48f, -0.8f)
#define AMBIENT 0.5f
#define DIFFUSE 0.6f

/* Surfaces seen from behind rank after all others, so that a room's near walls hide nothing. */
INLINE uint depth_rank(global const Splat *splat)
{
    float z = clamp(splat->position[2], -DEPTH_MAX, DEPTH_MAX) + DEPTH_MAX;
    return (uint)(z * RANKS_PER_PIXEL) + (splat->normal[2] > BACK_FACING ? BEHIND_ALL : 0);
}

/* With `winners` null it finds each pixel's lowest rank; run again, the first splat with it. */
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
    float3 color = mix(BACKGROUND_TOP, BACKGROUND_BOTTOM, (float)y / height);
    if (winners[pixel] != NO_SPLAT) {
        global const Splat *point = splats + winners[pixel];
        float light = fabs(dot(vload3(0, point->normal), TO_LIGHT));
        color =
            color_from_bytes(convert_uint3(vload3(0, point->color))) * (AMBIENT + DIFFUSE * light);
    }
    vstore3(convert_uchar3(bytes_from_color(color)), pixel, rgb);
}
