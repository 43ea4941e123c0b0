/*
 * Averages samples into pixels, closes cracks, and darkens creases by screen-space ambient
 * occlusion (Mittring, "Finding Next Gen: CryEngine 2", 2007). We compare opposite taps on a fixed
 * spiral instead of random ones, so that planes stay unshaded and no blur is needed.
 */

#include "view/preview.cl"

/* Chosen by eye: the pairs of taps, their reach as a fraction of the picture, and their effect. */
#define TAP_PAIRS 12
#define TAP_REACH 0.016f
#define SHADOW 0.55f
/* As slopes. A small rise is noise. A large one is a nearer object, whose shadow is faded out. */
#define RISE_MIN 0.4f
#define RISE_FADE 0.15f
#define GOLDEN_ANGLE_COS (-0.737369f)
#define GOLDEN_ANGLE_SIN 0.675490f

/* In pixels. A gap is a crack if surface lies this near on both sides, along most lines. */
#define CRACK_REACH 2

/* 1 / z, which is linear across the picture of a plane; 0 where nothing was drawn. */
INLINE float inverse_depth_at(global const uint *depths, int2 at, const PreviewParams *view)
{
    bool is_inside = (uint)at.x < (uint)view->width && (uint)at.y < (uint)view->height;
    uint depth = is_inside ? depths[(size_t)at.y * view->width + at.x] : NO_DEPTH;
    return depth == NO_DEPTH ? 0.0f : 1.0f / as_float(depth);
}

/* From 0 to 1: how far opposite neighbours rise above a plane through the sample. */
INLINE float occlusion_at(global const uint *depths, int2 at, const PreviewParams *view)
{
    float own = inverse_depth_at(depths, at, view), sum = 0.0f;
    float2 direction = (float2)(1.0f, 0.0f);
    for (int i = 1; i <= TAP_PAIRS; i++) {
        float reach = 1.0f + TAP_REACH / TAP_PAIRS * i * max(view->width, view->height);
        int2 step = convert_int2(direction * reach);
        float ahead = inverse_depth_at(depths, at + step, view);
        float behind = inverse_depth_at(depths, at - step, view);
        float rise = (ahead + behind - 2.0f * own) / own * view->focal / reach - RISE_MIN;
        if (ahead > 0.0f && behind > 0.0f && rise > 0.0f)
            sum += rise * rise / (1.0f + rise * rise * (1.0f + RISE_FADE * rise));
        direction = (float2)(GOLDEN_ANGLE_COS * direction.x - GOLDEN_ANGLE_SIN * direction.y,
                             GOLDEN_ANGLE_SIN * direction.x + GOLDEN_ANGLE_COS * direction.y);
    }
    return sum / TAP_PAIRS;
}

/* The steps to the next drawn sample, or 0 if none is near. */
INLINE int steps_to_surface(global const uint *depths, int2 at, int2 step,
                            const PreviewParams *view)
{
    for (int i = 1; i <= CRACK_REACH * view->samples_per_side; i++)
        if (inverse_depth_at(depths, at + i * step, view) > 0.0f)
            return i;
    return 0;
}

/* The sample itself or, in a crack, one beside it. */
INLINE int2 stand_in_for(global const uint *depths, int2 at, const PreviewParams *view)
{
    if (inverse_depth_at(depths, at, view) > 0.0f)
        return at;
    int2 beside = at;
    int lines = 0;
    for (int i = 3; i >= 0; i--) {
        int2 step = (int2)(i % 3 - 1, i / 3 - 1);
        int ahead = steps_to_surface(depths, at, step, view);
        int behind = ahead ? steps_to_surface(depths, at, -step, view) : 0;
        lines += behind > 0;
        beside = behind ? at + step * (ahead < behind ? ahead : -behind) : beside;
    }
    return lines >= 3 ? beside : at;
}

kernel PER_PIXEL void shadePixels(CANVAS_PARAMETERS, global uchar *pixels)
{
    int side = view.samples_per_side, x = get_global_id(0), y = get_global_id(1);
    if (x * side >= view.width)
        return;
    float3 color = 0.0f;
    float covered = 0.0f, light = 1.0f;
    for (int i = 0; i < side * side; i++) {
        int2 at = stand_in_for(depths, (int2)(x * side + i % side, y * side + i / side), &view);
        float4 sum = convert_float4(vload4((size_t)at.y * view.width + at.x, sums));
        if (sum.w == 0.0f)
            continue;
        if (covered == 0.0f && view.ambient < 1.0f)
            light -= SHADOW * occlusion_at(depths, at, &view);
        color += sum.xyz / sum.w;
        covered++;
    }
    float alpha = covered / (side * side);
    color *= light / fmax(covered, 1.0f);
    global uchar *pixel = pixels + ((size_t)y * (view.width / side) + x) * view.channels;
    if (view.channels == 4)
        pixel[3] = convert_uchar_sat(255.0f * alpha + 0.5f);
    else
        color =
            mix((float3)(view.background[0], view.background[1], view.background[2]), color, alpha);
    vstore3(convert_uchar3_sat(color + 0.5f), 0, pixel);
}
