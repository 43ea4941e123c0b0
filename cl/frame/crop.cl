/*
 * Drops the points outside a box in the output's axes. It places them as pack/record.cl does, so
 * every point that is written lies within. Their depth stays, as a mesh looks there for edges.
 */

kernel PER_PIXEL void cropPoints(global const float *depth, global const float2 *rays,
                                 global uchar *statuses, FrameParams frame,
                                 PlacementParams placement, float3 least, float3 most)
{
    int u = get_global_id(0), v = get_global_id(1), pixel = v * frame.width + u;
    if (u >= frame.width)
        return;
    float2 ray = ray_at(u, v, HAS_RAYS ? rays : 0, frame);
    float3 p = transform_point(placement.to_output, point_on(ray, depth[pixel]));
    bool is_inside = (p.x >= least.x) & (p.x <= most.x) & (p.y >= least.y) & (p.y <= most.y) &
                     (p.z >= least.z) & (p.z <= most.z);
    int status = statuses[pixel];
    statuses[pixel] = gives_point(status) & !is_inside ? PIXEL_CROPPED : status;
}
