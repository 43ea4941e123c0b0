/* Depth to homogeneous points. A pixel without a reading becomes (0, 0, 0, 1). */

kernel PER_PIXEL void depthTo3D(global const float *depth, global const float2 *rays,
                                global float4 *cloud, FrameParams frame)
{
    int u = get_global_id(0), v = get_global_id(1), pixel = v * frame.width + u;
    if (u < frame.width)
        cloud[pixel] = unproject(ray_at(u, v, rays, frame), depth[pixel]);
}

/* Each point is x, y, z, 1, r, g, b, 1. With `rgb_norm`, the colour is normalised on the way. */
kernel PER_PIXEL void rgbdTo8D(global const float *depth, global const float2 *rays,
                               global const float *r, global const float *g, global const float *b,
                               global float8 *points, FrameParams frame, int rgb_norm)
{
    int u = get_global_id(0), v = get_global_id(1), pixel = v * frame.width + u;
    if (u >= frame.width)
        return;
    float3 color = (float3)(r[pixel], g[pixel], b[pixel]);
    if (rgb_norm)
        color = normalized_color(color);
    points[pixel] = (float8)(unproject(ray_at(u, v, rays, frame), depth[pixel]), color, 1.0f);
}

/* The outputs start `offset` points in, so that frames can lie side by side. */
kernel PER_PIXEL void splitPC8D(global const float8 *points, global float4 *geometry,
                                global float4 *rgba, uint offset, int width)
{
    int u = get_global_id(0), pixel = get_global_id(1) * width + u;
    if (u >= width)
        return;
    geometry[offset + pixel] = points[pixel].lo;
    rgba[offset + pixel] = points[pixel].hi;
}

/* For --dump-stages. */
kernel PER_PIXEL void combineNormals(global const float *normals, global float4 *combined,
                                     FrameParams frame)
{
    int u = get_global_id(0), pixel = get_global_id(1) * frame.width + u;
    if (u < frame.width)
        combined[pixel] = (float4)(normal_at(normals, pixel, frame), 0.0f);
}
