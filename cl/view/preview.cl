/*
 * Two-pass surface splatting (Botsch and Kobbelt, "High-Quality Point-Based Rendering on Modern
 * GPUs", 2003), and triangles by edge functions (Pineda, SIGGRAPH 1988). The first pass finds each
 * sample's nearest depth. The second, which is given `sums`, blends the colours near that depth.
 * We use a polynomial weight, not a Gaussian, and integer atomics, so every run gives the same
 * picture. A shape's rows are divided among the work-items of the grid's second dimension.
 */

#include "frame/picture.cl"
#include "view/splat.h"

#define CANVAS_PARAMETERS global uint *depths, global uint *sums, PreviewParams view
#define CANVAS depths, sums, &view
#define NO_DEPTH UINT_MAX

/* Chosen by eye. The light comes from the upper left, and has unit length. */
#define TO_LIGHT (float3)(-0.36f, -0.56f, -0.746f)
#define BRIGHTEST 0.98f /* so that white stands out from a white background */
/* A disc is seen from behind once it is 12 degrees past edge-on, a margin for noise. */
#define BACK_FACING 0.2f
/* Discs are turned to face the eye by at least this cosine, so that noise opens no cracks. */
#define DISC_FACING_MIN 0.45f
/* Discs blend if they lie within this many radii plus this fraction of their depth. */
#define BLEND_RADII 2.0f
#define BLEND_DEPTH_FRACTION 0.008f
#define WEIGHT_MAX 63.0f

INLINE float3 from_eye(global const Splat *splat, const PreviewParams *view)
{
    return vload3(0, splat->position) - (float3)(view->eye[0], view->eye[1], view->eye[2]);
}

/* The depth by which the perspective divides. */
INLINE float divisor_at(float z, const PreviewParams *view)
{
    return view->plan_depth > 0.0f ? view->plan_depth : z;
}

INLINE float2 project(float3 place, const PreviewParams *view)
{
    return place.xy * (view->focal / divisor_at(place.z, view)) + (float2)(view->cx, view->cy);
}

/* Half-Lambert lighting, so that what faces away from the light keeps its shape. */
INLINE float3 lit_color(global const Splat *splat, float3 normal, const PreviewParams *view)
{
    float wrapped = 0.5f + 0.5f * dot(normal, TO_LIGHT);
    float light = view->ambient + (BRIGHTEST - view->ambient) * wrapped * wrapped;
    return convert_float3(vload3(0, splat->color)) * light;
}

/* This work-item's part of the samples between two corners: left, top, right and bottom. */
INLINE int4 rows_within(float2 least, float2 most, const PreviewParams *view)
{
    int2 first = max(convert_int2_sat(ceil(least)), (int2)0);
    int2 last = min(convert_int2_sat(floor(most)), (int2)(view->width - 1, view->height - 1));
    return (int4)(first.x, min(first.y, view->height) + (int)get_global_id(1), last.x, last.y);
}

/* Positive floats sort as their bits do. llvmpipe skips an atomic on a float's bits as they are. */
INLINE void put_sample(global uint *depths, global uint *sums, const PreviewParams *view, int2 at,
                       float z, float slack, float3 color, uint weight)
{
    size_t sample = (size_t)at.y * view->width + at.x;
    if (!sums) {
        atomic_min(depths + sample, as_uint(z) | 1);
    } else if (z - slack <= as_float(depths[sample])) {
        uint3 weighted = convert_uint3(color + 0.5f) * weight;
        atomic_add(sums + 4 * sample, weighted.x);
        atomic_add(sums + 4 * sample + 1, weighted.y);
        atomic_add(sums + 4 * sample + 2, weighted.z);
        atomic_add(sums + 4 * sample + 3, weight);
    }
}

kernel PER_PIXEL void drawDiscs(global const Splat *splats, uint count, CANVAS_PARAMETERS)
{
    if (get_global_id(0) >= count)
        return;
    global const Splat *splat = splats + get_global_id(0);
    float3 place = from_eye(splat, &view), normal = vload3(0, splat->normal);
    bool is_plan = view.plan_depth > 0.0f;
    float3 sight = is_plan ? (float3)(0.0f, 0.0f, 1.0f) : normalize(place);
    float facing = -dot(normal, sight);
    if (!(place.z > view.nearest) || (facing < -BACK_FACING && !view.shows_backs))
        return;
    normal = facing < 0.0f && view.shows_backs ? -normal : normal;
    float3 color = lit_color(splat, normal, &view);
    normal = normalize(normal - sight * fmax(DISC_FACING_MIN + dot(normal, sight), 0.0f));

    float scale = view.focal / divisor_at(place.z, &view);
    float reach = fmax(fmin(splat->radius * scale, view.radius_max), (float)view.samples_per_side);
    float radius = reach / scale, slack = BLEND_RADII * radius + BLEND_DEPTH_FRACTION * place.z;
    float2 middle = project(place, &view), half_size = reach / sight.z;
    int4 box = rows_within(middle - half_size, middle + half_size, &view);
    for (int y = box.y; y <= box.w; y += get_global_size(1)) {
        for (int x = box.x; x <= box.z; x++) {
            float3 ray = (float3)(x - view.cx, y - view.cy, view.focal);
            float3 start = is_plan ? with_z(ray.xy / scale, 0.0f) : (float3)0.0f;
            ray = is_plan ? sight : ray;
            float3 hit = start + ray * (dot(place - start, normal) / dot(ray, normal));
            float3 off = hit - place;
            float inside = 1.0f - dot(off, off) / (radius * radius);
            if (inside > 0.0f && hit.z > 0.0f)
                put_sample(CANVAS, (int2)(x, y), hit.z, slack, color,
                           1 + (uint)(WEIGHT_MAX * inside * inside * inside));
        }
    }
}

/* Twice a triangle's signed area. Swapping `a` and `b` negates it exactly, so no crack opens. */
INLINE float edge_function(float2 a, float2 b, float2 c)
{
    return (a.x - c.x) * (b.y - c.y) - (a.y - c.y) * (b.x - c.x);
}

/* Without `uvs` the vertices' colours are lit. A texture has the photos' own light. */
kernel PER_PIXEL void drawTriangles(global const Splat *vertices, global const uint *faces,
                                    global const float2 *uvs, PICTURE texture, int2 size,
                                    uint count, CANVAS_PARAMETERS)
{
    if (get_global_id(0) >= count)
        return;
    uint3 corners = vload3(get_global_id(0), faces);
    global const Splat *first = vertices + corners.x, *second = vertices + corners.y,
                       *third = vertices + corners.z;
    float3 p = from_eye(first, &view), q = from_eye(second, &view), r = from_eye(third, &view);
    float2 a = project(p, &view), b = project(q, &view), c = project(r, &view);
    float3 zs = (float3)(p.z, q.z, r.z);
    float side =
        edge_function(a, b, c) < 0.0f ? 1.0f : -1.0f; /* as y points down, 1 is the front */
    if (!all(zs > view.nearest) || (side < 0.0f && !view.shows_backs))
        return;
    float3 color_a = lit_color(first, side * vload3(0, first->normal), &view),
           color_b = lit_color(second, side * vload3(0, second->normal), &view),
           color_c = lit_color(third, side * vload3(0, third->normal), &view);
    int4 box = rows_within(fmin(fmin(a, b), c), fmax(fmax(a, b), c), &view);
    for (int y = box.y; y <= box.w; y += get_global_size(1)) {
        for (int x = box.x; x <= box.z; x++) {
            float2 at = (float2)(x, y);
            float3 areas = -side * (float3)(edge_function(b, c, at), edge_function(c, a, at),
                                            edge_function(a, b, at));
            float3 weights = view.plan_depth > 0.0f ? areas : areas / zs;
            float sum = weights.x + weights.y + weights.z;
            if (!(all(areas >= 0.0f) && sum > 0.0f))
                continue;
            float3 color = (color_a * weights.x + color_b * weights.y + color_c * weights.z) / sum;
            if (uvs && sums) {
                global const float2 *own = uvs + 3 * get_global_id(0);
                float2 uv = (own[0] * weights.x + own[1] * weights.y + own[2] * weights.z) / sum;
                color = BRIGHTEST *
                        picture_at(texture, uv * convert_float2(size) - 0.5f, size.x, size.y);
            }
            put_sample(CANVAS, (int2)(x, y), dot(weights, zs) / sum, 0.0f, color, 1);
        }
    }
}
