/*
 * Bilinear colour at pixel coordinates, whose centres are whole numbers. USE_IMAGES picks the
 * texture unit; otherwise the picture is a buffer of SAMPLE, with white at WHITE, and
 * with a fourth channel if HAS_ALPHA.
 */
#pragma once

#if USE_IMAGES

#define PICTURE read_only image2d_t

/* CLAMP would blend a black border in. */
constant sampler_t bilinear =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

/* A CL_UNORM_INT8 image keeps 8-bit storage, yet reads as float, which linear filtering needs. */
INLINE float3 picture_at(PICTURE picture, float2 at, int width, int height)
{
    return read_imagef(picture, bilinear, at + 0.5f).xyz; /* texel i lies at i + 0.5 */
}

/* OpenCL guarantees no image format with three channels. */
kernel PER_PIXEL void padToRGBA(global const uchar *rgb, global uchar4 *rgba, int width)
{
    int u = get_global_id(0), pixel = get_global_id(1) * width + u;
    if (u < width)
        rgba[pixel] = (uchar4)(vload3(pixel, rgb), 255);
}

#else

#define PICTURE global const SAMPLE *

INLINE float3 texel(PICTURE picture, int pixel)
{
#if HAS_ALPHA
    return convert_float4(vload4(pixel, picture)).xyz;
#else
    return convert_float3(vload3(pixel, picture));
#endif
}

INLINE float3 picture_at(PICTURE picture, float2 at, int width, int height)
{
    at = clamp(at, (float2)0.0f, (float2)(width - 1, height - 1));
    int left = at.x, top = at.y, right = min(left + 1, width - 1),
        bottom = min(top + 1, height - 1);
    float across = at.x - left, down = at.y - top;
    float3 upper =
        mix(texel(picture, top * width + left), texel(picture, top * width + right), across);
    float3 lower =
        mix(texel(picture, bottom * width + left), texel(picture, bottom * width + right), across);
    return mix(upper, lower, down) / WHITE;
}

#endif
