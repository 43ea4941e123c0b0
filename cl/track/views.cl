/* Reads points, normals and gradients from a pyramid, and projects them into another. */
#pragma once

#include "track/state.h"

#pragma OPENCL FP_CONTRACT ON

typedef struct {
    Floats x, y, z;
} Vectors;

INLINE Floats dots(Vectors a, Vectors b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE Vectors times(Vectors a, Floats factor)
{
    return (Vectors){a.x * factor, a.y * factor, a.z * factor};
}

/* Use w = 1 for points and w = 0 for directions. */
INLINE Vectors transformed(const float *m, Vectors a, float w)
{
    return (Vectors){m[0] * a.x + m[1] * a.y + m[2] * a.z + m[3] * w,
                     m[4] * a.x + m[5] * a.y + m[6] * a.z + m[7] * w,
                     m[8] * a.x + m[9] * a.y + m[10] * a.z + m[11] * w};
}

INLINE Floats channel_at(global const float *pyramid, Level level, int channel, int u, int v)
{
    return pixels_at(pyramid + channel_start(level, channel), u, v,
                     (FrameParams){level.width, level.height});
}

INLINE void store_channel(Floats values, global float *pyramid, Level level, int channel, int u,
                          int v)
{
    store_pixels(values, pyramid + channel_start(level, channel), u, v,
                 (FrameParams){level.width, level.height});
}

/* A pixel's value in a channel, and its derivatives by x / z and by y / z. */
typedef struct {
    Floats value, by_x, by_y;
    Floats bend, least; /* the second differences, and the least of the four neighbours */
} Patch;

INLINE Patch patch_at(global const float *pyramid, Level level, int channel, int u, int v)
{
    Floats own = channel_at(pyramid, level, channel, u, v);
    Floats left = channel_at(pyramid, level, channel, u - 1, v);
    Floats right = channel_at(pyramid, level, channel, u + 1, v);
    Floats above = channel_at(pyramid, level, channel, u, v - 1);
    Floats below = channel_at(pyramid, level, channel, u, v + 1);
    return (Patch){own, (right - left) * (0.5f * level.fx), (below - above) * (0.5f * level.fy),
                   abs_diff(left + right, 2.0f * own) + abs_diff(above + below, 2.0f * own),
                   lesser(lesser(left, right), lesser(above, below))};
}

/* The points at the inverse depths `w`, from pixel (u, v) rightward. */
INLINE Vectors points_at(Level level, int u, int v, Floats w)
{
    Floats z = 1.0f / (w > 0.0f ? w : 1.0f);
    return (Vectors){(FLOATS(u + LOAD(lane_numbers)) - level.cx) * (1.0f / level.fx) * z,
                     (v - level.cy) * (1.0f / level.fy) * z, z};
}

/* The plane a X + b Y + c Z = 1 has the inverse depth a x + b y + c along the ray (x, y, 1). */
INLINE Vectors normal_from(Floats w, Floats by_x, Floats by_y, Floats x, Floats y)
{
    Vectors normal = {by_x, by_y, w - by_x * x - by_y * y};
    return times(normal, 1.0f / sqrt(dots(normal, normal)));
}

/* How an image's value changes with the position of the point that it shows, for each metre. */
INLINE Vectors gradient_from(Floats w, Floats by_x, Floats by_y, Floats x, Floats y)
{
    return times((Vectors){by_x, by_y, -by_x * x - by_y * y}, w);
}

/* True if something nearer lies close by. The edge in intensity there is its, and moves with it. */
INLINE Truths is_beside_occluder(global const float *model, Level level, int u, int v, Patch depth)
{
    Floats left = channel_at(model, level, CHANNEL_INVERSE_DEPTH, u - 2, v);
    Floats right = channel_at(model, level, CHANNEL_INVERSE_DEPTH, u + 2, v);
    Floats above = channel_at(model, level, CHANNEL_INVERSE_DEPTH, u, v - 2);
    Floats below = channel_at(model, level, CHANNEL_INVERSE_DEPTH, u, v + 2);
    /* On a slope, one side is nearer by as much as the other is farther. */
    Floats across = greater(left, right) - depth.value, down = greater(above, below) - depth.value;
    across =
        lesser(left, right) > 0.0f ? lesser(across, left + right - 2.0f * depth.value) : across;
    down = lesser(above, below) > 0.0f ? lesser(down, above + below - 2.0f * depth.value) : down;
    return greater(across, down) * level.sharpness > OCCLUDER_STEP_MIN_PIXELS * depth.value;
}

/* Pixels of the model, in the frame's axes. Those without a point have a confidence of 0. */
typedef struct {
    Vectors point, normal, intensity_gradient;
    Floats intensity;
    Floats trust,
        confidence; /* the first is below 1 very near the camera, and is part of the second */
    Truths has_normal;
} Surface;

/* `scene_depth` is the model's median. */
INLINE Surface surface_at(global const float *model, Level level, int u, int v,
                          const float *frame_from_model, float scene_depth)
{
    Patch depth = patch_at(model, level, CHANNEL_INVERSE_DEPTH, u, v);
    Patch intensity = patch_at(model, level, CHANNEL_INTENSITY, u, v);
    Truths has_point = depth.value > 0.0f;
    Floats w = has_point ? depth.value : 1.0f;
    Vectors point = points_at(level, u, v, w);
    Floats x = point.x * w, y = point.y * w;
    Floats trust = lesser(point.z * (1.0f / (NEAREST_TRUSTED_FRACTION * scene_depth)), 1.0f);
    trust = has_point ? trust * trust * trust * trust : 0.0f;
    return (Surface){
        transformed(frame_from_model, point, 1.0f),
        transformed(frame_from_model, normal_from(w, depth.by_x, depth.by_y, x, y), 0.0f),
        transformed(frame_from_model, gradient_from(w, intensity.by_x, intensity.by_y, x, y), 0.0f),
        ((intensity.least > 0.0f) & !is_beside_occluder(model, level, u, v, depth))
            ? intensity.value
            : 0.0f,
        trust,
        trust * channel_at(model, level, CHANNEL_CONFIDENCE, u, v),
        (depth.least > 0.0f) & (depth.bend * level.sharpness < NORMAL_BEND_MAX_PIXELS * w)};
}

/* A bilinear interpolation, or 0 if one of the four pixels has no value; and their range. */
typedef struct {
    Floats value, spread;
    Floats by_x, by_y; /* as in a Patch */
} Sample;

INLINE Sample sample_at(global const float *pyramid, Level level, int channel, Floats u, Floats v)
{
    Ints column = INTS(u), row = INTS(v), first = row * level.width + column;
    Ints pixels[4] = {first, first + 1, first + level.width, first + level.width + 1}, bits[4];
    gather((global const int *)pyramid + channel_start(level, channel), pixels, bits, 4);
    Floats a = VECTOR(as_float)(bits[0]), b = VECTOR(as_float)(bits[1]);
    Floats c = VECTOR(as_float)(bits[2]), d = VECTOR(as_float)(bits[3]);
    Floats top = a + (b - a) * (u - FLOATS(column)), bottom = c + (d - c) * (u - FLOATS(column));
    Floats least = lesser(lesser(a, b), lesser(c, d)), down = v - FLOATS(row);
    return (Sample){least > 0.0f ? top + (bottom - top) * down : 0.0f,
                    greater(greater(a, b), greater(c, d)) - least,
                    (b - a + (d - c - b + a) * down) * level.fx, (bottom - top) * level.fy};
}

/* Where points fall in a view, and what it saw there (projective data association). */
typedef struct {
    Floats u, v;
    Floats inverse; /* of the point's own depth */
    Sample seen;    /* the view's inverse depth */
    Truths is_inside, is_matched;
    Floats behind; /* how far the view's point lies behind it, as a fraction of its depth */
} Projection;

/* The pixel on which a point falls, or (0, 0) and false if it is out of view. */
INLINE Truths find_pixel(Vectors p, Floats inverse, Level level, Floats *u, Floats *v)
{
    Floats x = p.x * inverse * level.fx + level.cx, y = p.y * inverse * level.fy + level.cy;
    Truths is_inside = (p.z > NEAREST_METRES) & (x >= 0.0f) & (x < level.width - 1) & (y >= 0.0f) &
                       (y < level.height - 1);
    *u = is_inside ? x : 0.0f;
    *v = is_inside ? y : 0.0f;
    return is_inside;
}

/* The intensity that a view shows at a point, after the small rotation `turn`. */
INLINE Sample intensity_at(Vectors p, float3 turn, global const float *view, Level level)
{
    p = (Vectors){p.x + turn.y * p.z - turn.z * p.y, p.y + turn.z * p.x - turn.x * p.z,
                  p.z + turn.x * p.y - turn.y * p.x};
    Floats u, v;
    Truths is_inside = find_pixel(p, 1.0f / greater(p.z, NEAREST_METRES), level, &u, &v);
    Sample seen = sample_at(view, level, CHANNEL_INTENSITY, u, v);
    seen.value = is_inside ? seen.value : 0.0f;
    return seen;
}

INLINE Projection project(Vectors p, global const float *view, Level level)
{
    Projection to;
    to.inverse = 1.0f / greater(p.z, NEAREST_METRES);
    to.is_inside = find_pixel(p, to.inverse, level, &to.u, &to.v);
    to.seen = sample_at(view, level, CHANNEL_INVERSE_DEPTH, to.u, to.v);
    to.is_matched = to.is_inside & (to.seen.spread * level.sharpness <
                                    INTERPOLATION_SPREAD_MAX_PIXELS * to.seen.value);
    to.behind = to.is_matched ? to.inverse / to.seen.value - 1.0f : 0.0f;
    return to;
}

INLINE Truths is_within(Projection to, float pixels, Level level)
{
    return to.is_matched & (abs_diff(to.behind, 0.0f) * level.sharpness < pixels);
}

INLINE float sum_of_lanes(Floats values)
{
    float lanes[LANES], sum = 0.0f;
    STORE(values, lanes);
#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

#pragma OPENCL FP_CONTRACT OFF
