/*
 * The arithmetic of each step from a stored pixel to a point, shared by the direct and the staged
 * pipeline. What the direct one uses is written per component, because PoCL cannot vectorise a loop
 * of vector operations.
 */
#pragma once

#include "common/params.h"

/* The direct and staged pipelines give the same bytes only if no a * b + c becomes an fma. */
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))

/* A kernel with one work-item per pixel. The grid is rounded up, so each checks its bounds. */
#define PER_PIXEL __attribute__((reqd_work_group_size(PIXEL_GROUP_SIZE, 1, 1)))

/* No scene is this deep. Below it, a depth times any ray is still a finite float. */
#define METRES_MAX 1e18f

/* 0 stands for no reading, here and in every depth image. */
INLINE float checked_metres(float z)
{
    return z > 0.0f && z < METRES_MAX ? z : 0.0f;
}

/* stored / units_per_metre, as a product plus a correction: it rounds alike and is far cheaper. */
INLINE float scaled(float stored, DepthParams depth)
{
    float rough = stored * depth.metres_per_unit, rest = fma(-rough, depth.units_per_metre, stored);
    return fma(rest, depth.metres_per_unit, rough) + depth.shift;
}

/* limit - stored is exact near the limit, where an OpenGL depth buffer's values crowd. */
INLINE float metres_from_disparity(float stored, DepthParams depth)
{
    float z = depth.gain / ((depth.limit - stored) + depth.margin);
    return stored > 0.0f && stored < depth.limit ? z : 0.0f;
}

INLINE float metres_from_float(float stored, DepthParams depth)
{
    if (depth.storage == STORED_DISPARITY)
        return metres_from_disparity(stored, depth);
    float z = depth.storage == STORED_INVERSE ? depth.units_per_metre / stored + depth.shift
                                              : scaled(stored, depth);
    return stored > 0.0f ? checked_metres(z) : 0.0f;
}

INLINE float metres_from_ushort(uint stored, DepthParams depth)
{
    stored = plain_depth_bits(stored, depth.storage);
    float value = (int)stored;
    if (depth.storage == STORED_INVERSE) /* networks give the nearest pixel 65535 */
        return metres_from_float(value, depth);
    if (depth.storage != STORED_DISPARITY) {
        float z = scaled(value, depth);
        /* 0 and 65535 are no reading. */
        return ((stored - 1 < 0xFFFE) & (z > 0.0f)) ? z : 0.0f;
    }
    return metres_from_disparity(value, depth);
}

INLINE float2 pinhole_ray(int u, int v, PinholeParams pinhole)
{
    return (float2)(((u - pinhole.whole_cx) - pinhole.rest_cx) * pinhole.inverse_fx,
                    ((v - pinhole.whole_cy) - pinhole.rest_cy) * pinhole.inverse_fy);
}

/* Where a pixel's ray meets the plane z = 1. `rays` is null for a camera without a lens. */
INLINE float2 ray_at(int u, int v, global const float2 *rays, FrameParams frame)
{
    return rays ? rays[v * frame.width + u] : pinhole_ray(u, v, frame.pinhole);
}

/* Whether a pixel is kept, or else why not. `mask` and `rays` may be null. */
INLINE int pixel_status(float z, uint pixel, global const ushort *mask, global const float2 *rays,
                        FrameParams frame)
{
    int status = PIXEL_KEPT;
    status = rays && rays[pixel].x != rays[pixel].x ? PIXEL_NO_RAY : status;
    status = mask && mask[pixel] < frame.mask_min ? PIXEL_MASKED : status;
    status = z > frame.max_depth ? PIXEL_TOO_FAR : status;
    status = z < frame.min_depth ? PIXEL_TOO_NEAR : status;
    return z == 0.0f ? PIXEL_NO_READING : status;
}

INLINE bool gives_point(int status)
{
    return status <= PIXEL_UNCOLORED;
}

INLINE float3 point_on(float2 ray, float z)
{
    return (float3)(ray.x * z, ray.y * z, z);
}

INLINE float4 unproject(float2 ray, float z)
{
    return (float4)(z > 0.0f ? point_on(ray, z) : (float3)0.0f, 1.0f);
}

INLINE float3 with_z(float2 xy, float z)
{
    return (float3)(xy.x, xy.y, z);
}

INLINE float row_dot(const float *row, float3 p)
{
    return row[0] * p.x + row[1] * p.y + row[2] * p.z;
}

/* `m` is a 3x4 matrix by rows. */
INLINE float3 rotate_vector(const float *m, float3 p)
{
    return (float3)(row_dot(m, p), row_dot(m + 4, p), row_dot(m + 8, p));
}

INLINE float3 transform_point(const float *m, float3 p)
{
    return (float3)(row_dot(m, p) + m[3], row_dot(m + 4, p) + m[7], row_dot(m + 8, p) + m[11]);
}

INLINE float3 divided(float3 a, float divisor)
{
    return (float3)(a.x / divisor, a.y / divisor, a.z / divisor);
}

INLINE float3 unit_length(float3 a)
{
    return divided(a, sqrt(a.x * a.x + a.y * a.y + a.z * a.z));
}

INLINE float3 color_from_bytes(uint3 bytes)
{
    return divided((float3)((int)bytes.x, (int)bytes.y, (int)bytes.z), 255.0f);
}

INLINE float clamped_level(float level)
{
    return level > 1.0f ? 1.0f : level > 0.0f ? level : 0.0f;
}

INLINE uint byte_from_level(float level)
{
    return (int)(clamped_level(level) * 255.0f + 0.5f);
}

INLINE uint3 bytes_from_color(float3 color)
{
    return (uint3)(byte_from_level(color.x), byte_from_level(color.y), byte_from_level(color.z));
}

INLINE uint3 load_bytes(global const uchar *rgb, uint pixel)
{
    rgb += 3 * (size_t)pixel;
    return (uint3)(rgb[0], rgb[1], rgb[2]);
}

/* `normals` holds three planes. */
INLINE float3 normal_at(global const float *normals, uint pixel, FrameParams frame)
{
    size_t plane = frame.width * frame.height;
    return (float3)(normals[pixel], normals[plane + pixel], normals[2 * plane + pixel]);
}

/* r / (r + g + b) and so on. Black stays black. */
INLINE float3 normalized_color(float3 color)
{
    float sum = color.x + color.y + color.z;
    return divided(color, sum > 0.0f ? sum : INFINITY);
}
