#include "scene/voxel_cloud.h"

#include "scene/voxel_grid.h"

/* The points go to the device in parts of about a frame's shape. */
enum { COLUMNS = 1024, PART_POINTS = 256 * COLUMNS };

static bool check_limits(const VoxelGrid *grid, const Cloud *cloud, Error *error)
{
    int bits = voxel_grid_index_bits(grid);
    double extent = grid->size * (ldexp(1, bits) - 1);
    for (size_t i = 0; i < cloud->point_count; i++) {
        Point point = cloud_point(cloud, i);
        for (int axis = 0; axis < 3; axis++)
            if (!(fabsf(point.position[axis]) < extent))
                return fail(error,
                            "a point lies 2^%d cells from the origin; cut it off with --crop, or "
                            "raise --voxel",
                            bits);
        if (point.label >> 3 * (32 - LABELLED_INDEX_BITS))
            return fail(error, "--voxel takes labels below 2^24, and one is %u; use --sample",
                        point.label);
    }
    return true;
}

bool voxel_cloud(Cloud *cloud, double size, DeviceQueue *queue, size_t threads, Bytes *storage,
                 Error *error)
{
    RecordLayout layout = cloud->layout;
    VoxelGrid grid = voxel_grid_make(size, cloud_type(cloud, ATTRIBUTE_NORMAL),
                                     cloud_type(cloud, ATTRIBUTE_LABEL));
    VoxelBatch batch = {0};
    DeviceBuffer records = {0};
    ProgramSpec program = {.files = {"pack/input_records"}};
    program_add_layout(&program, &layout);
    program_add_options(&program, "-DORGANIZED=0");
    bool ok = check_limits(&grid, cloud, error);
    for (size_t first = 0; ok && first < cloud->point_count; first += PART_POINTS) {
        size_t left = cloud->point_count - first;
        cl_uint count = left < PART_POINTS ? (cl_uint)left : PART_POINTS;
        buffer_upload(queue, &records, cloud->records + first * layout.size,
                      (size_t)count * layout.size);
        PackInput input = {program,
                           {BUFFER(&records), ARG(count)},
                           COLUMNS,
                           (count + COLUMNS - 1) / COLUMNS,
                           layout.size};
        ok = voxel_grid_add(&grid, &batch, queue, &input, (double[3]){0}, error);
        ok = queue_finish(queue, ok ? error : &(Error){0}) && ok;
        buffer_end_upload(&records);
    }
    ok = ok &&
         voxel_grid_collect(&grid, queue, layout, (uint8_t[3]){0}, threads, storage, cloud, error);
    FREE_BUFFERS(&records);
    voxel_batch_free(&batch);
    voxel_grid_free(&grid);
    return ok;
}
