/* Stored depth to metres. */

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
