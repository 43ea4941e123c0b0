/* Each work-item inside the volume writes the number of its work-group, x first. */
kernel void nameGroups(global uint *groups, uint width, uint height, uint depth)
{
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < width && y < height && z < depth)
        groups[(z * height + y) * width + x] =
            get_group_id(0) + 100 * get_group_id(1) + 10000 * get_group_id(2);
}
