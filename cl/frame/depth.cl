/* Stored depth to metres, and the choice of pixels. */

kernel PER_PIXEL void depth_Ushort2Float(global const ushort *depth, global float *metres,
                                         FrameParams frame)
{
    int u = get_global_id(0), pixel = get_global_id(1) * frame.width + u;
    if (u < frame.width)
        metres[pixel] = metres_from_ushort(depth[pixel], frame.depth);
}

kernel PER_PIXEL void depth_Float2Float(global const float *depth, global float *metres,
                                        FrameParams frame)
{
    int u = get_global_id(0), pixel = get_global_id(1) * frame.width + u;
    if (u < frame.width)
        metres[pixel] = metres_from_float(depth[pixel], frame.depth);
}

/* Drops pixels that are outside the depth range, masked, or without a ray. */
kernel PER_PIXEL void selectDepth(global const float *metres, global const ushort *mask,
                                  global const float2 *rays, global float *depth,
                                  global uchar *statuses, FrameParams frame)
{
    int u = get_global_id(0), pixel = get_global_id(1) * frame.width + u;
    if (u >= frame.width)
        return;
    int status = pixel_status(metres[pixel], pixel, mask, rays, frame);
    depth[pixel] = status == PIXEL_KEPT ? metres[pixel] : 0.0f;
    statuses[pixel] = status;
}
