/*
 * Drops pixels that are outside the depth range, masked, or without a ray. HAS_MASK and HAS_RAYS
 * are constants because a CPU's masked loads are very slow from a null pointer.
 */

kernel PER_PIXEL void selectDepth(global const float *metres, global const ushort *mask,
                                  global const float2 *rays, global float *depth,
                                  global uchar *statuses, FrameParams frame)
{
    int u = get_global_id(0), pixel = get_global_id(1) * frame.width + u;
    if (u >= frame.width)
        return;
    int status =
        pixel_status(metres[pixel], pixel, HAS_MASK ? mask : 0, HAS_RAYS ? rays : 0, frame);
    depth[pixel] = status == PIXEL_KEPT ? metres[pixel] : 0.0f;
    statuses[pixel] = status;
}
