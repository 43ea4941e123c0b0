/* Colour between interleaved pixels and planes. Float colour runs from 0 to 1. */

INLINE void store_planes(float3 color, int pixel, global float *r, global float *g, global float *b)
{
    r[pixel] = color.x;
    g[pixel] = color.y;
    b[pixel] = color.z;
}

kernel PER_PIXEL void separateRGBChannels_Uchar2Float(global const uchar *rgb, global float *r,
                                                      global float *g, global float *b, int width)
{
    int u = get_global_id(0), pixel = get_global_id(1) * width + u;
    if (u < width)
        store_planes(color_from_bytes(load_bytes(rgb, pixel)), pixel, r, g, b);
}

kernel PER_PIXEL void separateRGBChannels_Float2Float(global const float *rgb, global float *r,
                                                      global float *g, global float *b, int width)
{
    int u = get_global_id(0), pixel = get_global_id(1) * width + u;
    if (u < width)
        store_planes(vload3(pixel, rgb), pixel, r, g, b);
}

kernel PER_PIXEL void combineRGBChannels_Float2Float(global const float *r, global const float *g,
                                                     global const float *b, global float *rgb,
                                                     int width)
{
    int u = get_global_id(0), pixel = get_global_id(1) * width + u;
    if (u < width)
        vstore3((float3)(r[pixel], g[pixel], b[pixel]), pixel, rgb);
}

kernel PER_PIXEL void combineRGBChannels_Float2Uchar(global const float *r, global const float *g,
                                                     global const float *b, global uchar *rgb,
                                                     int width)
{
    int u = get_global_id(0), pixel = get_global_id(1) * width + u;
    if (u >= width)
        return;
    vstore3(convert_uchar3(bytes_from_color((float3)(r[pixel], g[pixel], b[pixel]))), pixel, rgb);
}

kernel PER_PIXEL void color_Ushort2Float(global const ushort *in, global float *out, int width)
{
    int u = get_global_id(0), pixel = get_global_id(1) * width + u;
    if (u < width)
        vstore3(convert_float3(vload3(pixel, in)) / 65535.0f, pixel, out);
}

/* `in` and `out` may be one buffer. */
kernel PER_PIXEL void rgbNorm(global const float *in, global float *out, int width)
{
    int u = get_global_id(0), pixel = get_global_id(1) * width + u;
    if (u < width)
        vstore3(normalized_color(vload3(pixel, in)), pixel, out);
}

/* Comes last, so that no table or normalisation changes the colour that was asked for. */
kernel PER_PIXEL void paintUncolored(global const uchar *statuses, global float *r, global float *g,
                                     global float *b, uint3 paint, int width)
{
    int u = get_global_id(0), pixel = get_global_id(1) * width + u;
    if (u < width && statuses[pixel] != PIXEL_KEPT)
        store_planes(color_from_bytes(paint), pixel, r, g, b);
}
