#include "scene/free_space.h"

static const ProgramSpec program = {.files = {"scene/free_space"}};

static bool is_due(const FreeSpace *free_space, size_t frame)
{
    return frame % ((size_t)1 << free_space->halvings) == 0;
}

/* A new place, or that of a frame that is no longer due. THUMBNAILS_MAX if there is none. */
static cl_uint find_place(const FreeSpace *free_space)
{
    cl_uint place = free_space->count < THUMBNAILS_MAX ? free_space->count : 0;
    while (place < free_space->count && is_due(free_space, free_space->numbers[place]))
        place++;
    return place;
}

void free_space_offer(FreeSpace *free_space, const DepthMap *map)
{
    size_t frame = free_space->frames++;
    if (is_due(free_space, frame) && find_place(free_space) == THUMBNAILS_MAX)
        free_space->halvings++;
    if (!is_due(free_space, frame))
        return;
    DeviceQueue *queue = map->queue;
    cl_uint place = find_place(free_space);
    free_space->count += place == free_space->count;
    free_space->numbers[place] = frame;
    free_space->views[place] = map->view;
    buffer_reserve(queue, &free_space->cells, sizeof(cl_float) * THUMBNAILS_MAX * THUMBNAIL_CELLS);
    queue_launch(
        queue, &program, "makeThumbnail", grid_per_pixel(THUMBNAIL_SIDE, THUMBNAIL_SIDE),
        ARGS(BUFFER(&map->readings), ARG(map->view), BUFFER(&free_space->cells), ARG(place)));
}

void free_space_check(FreeSpace *free_space, DeviceQueue *queue, DeviceBuffer *vertices,
                      size_t count, double voxel_size)
{
    cl_uint vertex_count = (cl_uint)count, frames_each = 1U << free_space->halvings;
    cl_float voxels_per_metre = (cl_float)(1 / voxel_size);
    buffer_upload(queue, &free_space->uploaded_views, free_space->views, sizeof free_space->views);
    queue_launch(queue, &program, "checkFreeSpace", grid_per_pixel(count, 1),
                 ARGS(BUFFER(&free_space->cells), BUFFER(&free_space->uploaded_views),
                      ARG(free_space->count), ARG(frames_each), ARG(voxels_per_metre),
                      BUFFER(vertices), ARG(vertex_count)));
}

void free_space_free(FreeSpace *free_space)
{
    FREE_BUFFERS(&free_space->cells, &free_space->uploaded_views);
}
