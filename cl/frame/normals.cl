/*
 * Normals from a least-squares plane through the 9x9 pixels around each, in two passes: lines
 * along the rows, then a line through those down the column. Both stop at a hole or a jump.
 */

/* Pixels on each side. More would average out more noise, and round off more detail. */
#define REACH 4

/* The sums for a line z = level + slope * t, with z taken relative to the middle pixel. */
typedef struct {
    float count, t, tt, z, tz;
} Line;

INLINE void line_add(Line *line, float t, float z)
{
    line->count += 1.0f;
    line->t += t;
    line->tt += t * t;
    line->z += z;
    line->tz += t * z;
}

/* The slope as a numerator and a denominator, which can each be summed over parallel lines. */
INLINE float2 line_slope(Line line)
{
    return (float2)(line.tz - line.t * line.z / line.count, line.tt - line.t * line.t / line.count);
}

INLINE float quotient(float2 slope)
{
    return slope.y > 0.0f ? slope.x / slope.y : 0.0f;
}

/* Gives each pixel its row's slope (x, y) and the line's depth at the pixel (z). */
kernel PER_PIXEL void fitRows(global const float *depth, global float4 *rows, FrameParams frame)
{
    int u = get_global_id(0), v = get_global_id(1), pixel = v * frame.width + u;
    if (u >= frame.width)
        return;
    float z = depth[pixel];
    Line line = {1.0f, 0.0f, 0.0f, 0.0f, 0.0f};
#pragma unroll
    for (int side = -1; side <= 1; side += 2) {
        float last = z;
#pragma unroll
        for (int step = 1; step <= REACH; step++) {
            float next = depth_at(depth, u + side * step, v, frame);
            if (!same_surface(last, next, 1.0f, frame.jump))
                break;
            line_add(&line, side * step, next - z);
            last = next;
        }
    }
    float2 slope = line_slope(line);
    rows[pixel] = (float4)(slope, z + (line.z - quotient(slope) * line.t) / line.count, 0.0f);
}

/* The ray's change per pixel: toward the next pixel, or from the last if the next has no ray. */
INLINE float2 ray_change(global const float2 *rays, int u, int v, int du, int dv, FrameParams frame)
{
    float2 change = (float2)(du * frame.pinhole.inverse_fx, dv * frame.pinhole.inverse_fy);
    for (int side = -1; rays && side <= 1; side += 2) {
        uint column = u + side * du, row = v + side * dv;
        if (column < (uint)frame.width && row < (uint)frame.height) {
            float2 found = (ray_at(column, row, rays, frame) - ray_at(u, v, rays, frame)) * side;
            change = found.x == found.x ? found : change;
        }
    }
    return change;
}

kernel PER_PIXEL void fitNormals(global const float *depth, global const float4 *rows,
                                 global const float2 *rays, global float4 *normals,
                                 FrameParams frame)
{
    int u = get_global_id(0), v = get_global_id(1), pixel = v * frame.width + u;
    if (u >= frame.width)
        return;
    float z = depth[pixel];
    float2 across = rows[pixel].xy;
    Line down = {1.0f, 0.0f, 0.0f, rows[pixel].z - z, 0.0f};
#pragma unroll
    for (int side = -1; side <= 1; side += 2) {
        float last = z;
#pragma unroll
        for (int step = 1; step <= REACH; step++) {
            float next = depth_at(depth, u, v + side * step, frame);
            if (!same_surface(last, next, 1.0f, frame.jump))
                break;
            float4 row = rows[pixel + side * step * frame.width];
            across += row.xy;
            line_add(&down, side * step, row.z - z);
            last = next;
        }
    }

    /* The surface is z * ray; these are its two tangents, divided by z. */
    float3 ray = with_z(ray_at(u, v, rays, frame), 1.0f);
    float3 along_u = quotient(across) / z * ray + with_z(ray_change(rays, u, v, 1, 0, frame), 0.0f);
    float3 along_v =
        quotient(line_slope(down)) / z * ray + with_z(ray_change(rays, u, v, 0, 1, frame), 0.0f);
    float3 normal = unit_length(cross(along_v, along_u));
    float facing = dot(normal, ray);
    normal = facing < 0.0f ? normal : facing > 0.0f ? -normal : (float3)(0.0f, 0.0f, -1.0f);
    normals[pixel] = (float4)(normal, 0.0f);
}
