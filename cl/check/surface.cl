/* Turns thumbnails into points with normals, and finds the cell in which a point is seen. */
#pragma once

#include "check/thumbnail.h"
#include "frame/rays.cl"

#pragma OPENCL FP_CONTRACT ON

/* Inverse depth is linear across a plane. A cell that bends more than this is at an edge. */
#define BEND_MAX 0.1f

kernel PER_PIXEL void placeReadings(global const Thumbnail *thumbnails, global float4 *points)
{
    int cell = get_global_id(0), view = get_global_id(1);
    if (cell >= CHECK_CELLS)
        return;
    global const Thumbnail *own = thumbnails + view;
    float3 reading = vload3(0, own->readings[cell]);
    float3 ray = (float3)(reading.xy, 1.0f);
    if (own->has_lens && reading.z > 0.0f)
        ray.xy = undistorted(ray.xy, own->lens);
    float z = own->is_radial ? reading.z * rsqrt(dot(ray, ray)) : reading.z;
    points[view * CHECK_CELLS + cell] = isnan(ray.x) ? (float4)0.0f : (float4)(ray * z, 0.0f);
}

INLINE bool is_smooth(float before, float z, float after)
{
    return before > 0.0f && after > 0.0f && fabs(z / before + z / after - 2.0f) < BEND_MAX;
}

/* A normal faces its camera. Its w is 1, or 0 for a cell that is on no smooth surface. */
kernel PER_PIXEL void findCellNormals(global const Thumbnail *thumbnails,
                                      global const float4 *points, global float4 *normals)
{
    int cell = get_global_id(0), view = get_global_id(1), at = view * CHECK_CELLS + cell;
    int columns = max(thumbnails[view].columns, 1); /* a view that was not taken has none */
    int u = cell % columns, v = cell / columns;
    if (cell >= CHECK_CELLS)
        return;
    normals[at] = 0.0f;
    if (u == 0 || v == 0 || u == columns - 1 || v >= thumbnails[view].rows - 1)
        return;
    float3 p = points[at].xyz, left = points[at - 1].xyz, right = points[at + 1].xyz;
    float3 up = points[at - columns].xyz, down = points[at + columns].xyz;
    if (!is_smooth(left.z, p.z, right.z) || !is_smooth(up.z, p.z, down.z))
        return;
    float3 normal = cross(right - left, down - up);
    normals[at] = (float4)(normal * copysign(rsqrt(dot(normal, normal)), -dot(normal, p)), 1.0f);
}

/* A source's point and normal in the target's axes, and the target's own at the same cell. */
typedef struct {
    float3 point, normal, surface, facing;
} Match;

/* Every third cell of every third row is matched. */
#define FOR_EACH_SOURCE_CELL(cell, view)                                                           \
    for (int v = 1; v < (view)->rows; v += 3)                                                      \
        for (int cell = v * (view)->columns + 1; cell < (v + 1) * (view)->columns; cell += 3)

/* Projective data association. False if the point falls on no smooth surface of the target.
 */
INLINE bool find_match(const Trial *trial, int cell, global const Thumbnail *thumbnails,
                       global const float4 *points, global const float4 *normals, Match *match)
{
    global const Thumbnail *view = thumbnails + trial->target;
    int from = trial->source * CHECK_CELLS + cell;
    float3 p = transform_point(trial->target_from_source, points[from].xyz);
    float x = p.x / p.z, y = p.y / p.z;
    if (p.z <= 0.0f || (view->has_lens && !distort(&x, &y, view->lens)))
        return false;
    float u = x * view->fx + view->cx, v = y * view->fy + view->cy;
    if (!(u >= 0.0f && v >= 0.0f && u < view->columns && v < view->rows))
        return false;
    int to = trial->target * CHECK_CELLS + (int)v * view->columns + (int)u;
    *match = (Match){p, rotate_vector(trial->target_from_source, normals[from].xyz), points[to].xyz,
                     normals[to].xyz};
    return normals[to].w != 0.0f;
}

/* The point-to-plane distance as a share of the depth. It is positive in front of the surface. */
INLINE float residual_of(const Match *match)
{
    return dot(match->point - match->surface, match->facing) / match->surface.z;
}

/* The normals of one surface lie within 60 degrees of each other, as noise turns them far. */
INLINE bool is_alike(const Match *match)
{
    return dot(match->normal, match->facing) > 0.5f;
}

#pragma OPENCL FP_CONTRACT OFF
