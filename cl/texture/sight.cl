/*
 * A photo's sight map says, for each of its pixels, how far the photo sees and how far it can be
 * trusted. It sees up to the mesh, or up to its own depth if that is nearer: a thin leg that the
 * mesh lacks, or a person who walked through. Trust falls toward silhouettes, where small errors
 * put one thing's colour on another, as the masks of Callieri et al. do ("Masked Photo Blending",
 * Computers & Graphics 2008).
 */

#include "texture/layout.h"

#define NO_DEPTH 0x7F800000U /* the bits of infinity */

/* Two depths lie on one surface if they differ by less than these voxels and this share. */
#define GAP_VOXELS 1.5f
#define GAP_SHARE 0.025f
/* In the map's pixels: how far from a silhouette trust is full. */
#define FEATHER 6
#define TRUST_MIN 0.1f
/* A pixel without a reading may show something too near or too dark for the depth camera. */
#define TRUST_WITHOUT_READING 0.7f

/* Written out, as a CPU's built-in functions are slower. */
INLINE float inner(float3 a, float3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE float3 direction_of(float3 a)
{
    return a * (1.0f / sqrt(inner(a, a) + 1e-36f));
}

INLINE float3 transform_by(global const float *m, float3 p)
{
    return (float3)(inner(vload3(0, m), p) + m[3], inner(vload3(0, m + 4), p) + m[7],
                    inner(vload3(0, m + 8), p) + m[11]);
}

INLINE float gap_at(float z, float voxel)
{
    return GAP_VOXELS * voxel + GAP_SHARE * z;
}

/* A point's map pixel times its depth, and that depth. */
INLINE float3 map_point(global const PhotoParams *photo, float3 point)
{
    float3 p = transform_by(photo->map_from_world, point);
    return with_z(p.xy * photo->map_focal + (float2)(photo->map_cx, photo->map_cy) * p.z, p.z);
}

/*
 * Homogeneous edge functions need no clipping at the camera (Olano and Greer, "Triangle Scan
 * Conversion using 2D Homogeneous Coordinates", 1997).
 */
kernel PER_PIXEL void drawMeshDepth(global const float *positions, global const uint *faces,
                                    uint count, global const PhotoParams *photo, int number,
                                    global uint *depths)
{
    if (get_global_id(0) >= count)
        return;
    photo += number;
    uint3 corners = vload3(get_global_id(0), faces);
    float3 a = map_point(photo, vload3(corners.x, positions)),
           b = map_point(photo, vload3(corners.y, positions)),
           c = map_point(photo, vload3(corners.z, positions));
    float3 xs = (float3)(a.x, b.x, c.x), ys = (float3)(a.y, b.y, c.y), zs = (float3)(a.z, b.z, c.z);
    int2 first = 0, last = (int2)(photo->map_width, photo->map_height) - 1;
    if (all(zs <= 0.0f) || all(xs < 0.0f) || all(ys < 0.0f) || all(xs > (float)last.x * zs) ||
        all(ys > (float)last.y * zs))
        return;
    if (all(zs > 0.0f)) {
        float2 p = a.xy / a.z, q = b.xy / b.z, r = c.xy / c.z;
        first = max(first, convert_int2_sat(ceil(fmin(fmin(p, q), r))));
        last = min(last, convert_int2_sat(floor(fmax(fmax(p, q), r))));
    }
    float3 bc = cross(b, c - b), ca = cross(c, a - c), ab = cross(a, b - a);
    float inverse_volume = 1.0f / dot(a, cross(b - a, c - a));
    for (int y = first.y; y <= last.y; y++) {
        for (int x = first.x; x <= last.x; x++) {
            float3 ray = (float3)(x, y, 1.0f);
            float3 weights =
                (float3)(inner(bc, ray), inner(ca, ray), inner(ab, ray)) * inverse_volume;
            float sum = weights.x + weights.y + weights.z;
            if (fmin(fmin(weights.x, weights.y), weights.z) >= -1e-3f * sum && sum > 0.0f)
                atomic_min(depths + y * photo->map_width + x, as_uint(1.0f / sum));
        }
    }
}

/* A masked pixel hides everything behind it, so it counts as a depth of 0. */
kernel PER_PIXEL void drawOwnDepth(global const float *metres, global const uchar *statuses,
                                   global const float2 *rays, FrameParams frame, ColorParams color,
                                   global const PhotoParams *photo, int number, global uint *depths)
{
    int u = get_global_id(0), v = get_global_id(1), pixel = v * frame.width + u;
    if (u >= frame.width || metres[pixel] == 0.0f || statuses[pixel] == PIXEL_NO_RAY)
        return;
    photo += number;
    float3 p =
        transform_point(color.color_from_depth, point_on(ray_at(u, v, rays, frame), metres[pixel]));
    if (!(p.z > 0.0f))
        return;
    float2 at = p.xy / p.z * photo->map_focal + (float2)(photo->map_cx, photo->map_cy);
    float reach = fmax(0.55f * photo->map_focal * frame.pinhole.inverse_fx, 0.5f);
    int2 first = max(convert_int2_sat(ceil(at - reach)), (int2)0);
    int2 last =
        min(convert_int2_sat(floor(at + reach)), (int2)(photo->map_width, photo->map_height) - 1);
    uint depth = statuses[pixel] == PIXEL_MASKED ? 0 : as_uint(p.z);
    for (int y = first.y; y <= last.y; y++)
        for (int x = first.x; x <= last.x; x++)
            atomic_min(depths + y * photo->map_width + x, depth);
}

/* Gives each pixel the depth to which it sees, and 1 if it lies at a silhouette. */
kernel PER_PIXEL void findSilhouettes(global const float *mesh, global const float *own, int2 size,
                                      float voxel, global float2 *edges)
{
    int u = get_global_id(0), v = get_global_id(1), pixel = v * size.x + u;
    if (u >= size.x)
        return;
    float mesh_near = INFINITY, mesh_far = 0.0f, own_near = INFINITY, own_far = 0.0f;
    for (int i = 0; i < 9; i++) {
        int at = clamp(v + i / 3 - 1, 0, size.y - 1) * size.x + clamp(u + i % 3 - 1, 0, size.x - 1);
        float z = mesh[at], reading = own[at];
        mesh_near = z < mesh_near ? z : mesh_near;
        mesh_far = z > mesh_far && z < INFINITY ? z : mesh_far;
        own_near = reading < own_near ? reading : own_near;
        own_far = reading > own_far && reading < INFINITY ? reading : own_far;
    }
    float near = min(mesh_near, own_near), far = max(mesh_far, own_far);
    edges[pixel] = (float2)(min(mesh_near + voxel, own_near + gap_at(own_near, voxel)),
                            far - near > 2.0f * gap_at(near, voxel));
}

/* A distance transform in two passes. The first leaves the squared distance along each row. */
kernel PER_PIXEL void spreadSilhouettes(global const float2 *edges, int width,
                                        global float *distances)
{
    int u = get_global_id(0), row = get_global_id(1) * width;
    if (u >= width)
        return;
    float least = FEATHER * FEATHER;
    for (int i = 1 - FEATHER; i < FEATHER; i++)
        least = edges[row + clamp(u + i, 0, width - 1)].y > 0.0f && i * i < least ? i * i : least;
    distances[row + u] = least;
}

kernel PER_PIXEL void finishSightMap(global const float2 *edges, global const float *distances,
                                     global const float *own, int2 size, global float2 *maps,
                                     uint first)
{
    int u = get_global_id(0), v = get_global_id(1), pixel = v * size.x + u;
    if (u >= size.x)
        return;
    float least = FEATHER * FEATHER;
    for (int i = 1 - FEATHER; i < FEATHER; i++)
        least = min(least, distances[clamp(v + i, 0, size.y - 1) * size.x + u] + i * i);
    float trust = TRUST_MIN + (1.0f - TRUST_MIN) / FEATHER * sqrt(least);
    maps[first + pixel] =
        (float2)(edges[pixel].x, own[pixel] < INFINITY ? trust : trust * TRUST_WITHOUT_READING);
}
