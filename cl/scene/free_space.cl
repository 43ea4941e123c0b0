/*
 * Finds false surface by its free-space violations (Merrell et al. 2007, "Real-time
 * visibility-based fusion of depth maps"). Integration carves a false surface only with frames that
 * come after it, because its block did not exist before. So we keep depth thumbnails of frames from
 * the whole recording, and at the end test against them each vertex.
 */

#include "scene/view.cl"

#pragma OPENCL FP_CONTRACT ON

/*
 * A vertex that this many frames saw is no speck, but may be of something that moved. That takes a
 * wider gap to prove, and for speed only a few thumbnails are asked, unless one sees through it.
 */
#define CONFIRMED_VIEWS 3
#define MOVED_FRACTION 0.1f
#define THUMBNAILS_ASKED_FIRST 6

/* A frame sees through a point if it measures this much further, and the truncation too. */
#define NOISE_FRACTION 0.03f

INLINE int cell_side(const ViewParams *view)
{
    return (max(view->width, view->height) + THUMBNAIL_SIDE - 1) / THUMBNAIL_SIDE;
}

/* Each cell gets its least depth. One with a hole thus gets 0, and sees through nothing. */
kernel PER_PIXEL void makeThumbnail(global const float *readings, ViewParams view,
                                    global float *thumbnails, uint number)
{
    int column = get_global_id(0), row = get_global_id(1), side = cell_side(&view);
    if (column >= THUMBNAIL_SIDE)
        return;
    float nearest = INFINITY;
    for (int v = row * side; v < min((row + 1) * side, view.height); v++)
        for (int u = column * side; u < min((column + 1) * side, view.width); u++)
            nearest = lesser(nearest, readings[v * view.width + u]);
    thumbnails[number * THUMBNAIL_CELLS + row * THUMBNAIL_SIDE + column] = nearest;
}

/* The cells around the point's own must agree too, which allows for errors of the poses. */
INLINE bool sees_through(global const float *cells, const ViewParams *view, float3 place, float gap)
{
    int3 origin = (int3)(view->origin[0], view->origin[1], view->origin[2]);
    float3 p =
        transform_point(view->camera_from_local, place - convert_float3(origin) * BLOCK_SIDE);
    int pixel = pixel_at(p.x / p.z, p.y / p.z, p.z > 1.0f, view), side = cell_side(view);
    if (pixel < 0)
        return false;
    int column = pixel % view->width / side, row = pixel / view->width / side;
    float beyond = p.z * (1.0f + gap) + TRUNCATION;
    bool is_through = cells[row * THUMBNAIL_SIDE + column] > beyond;
    for (int i = 0; i < 9 && is_through; i++)
        is_through = cells[clamp(row + i / 3 - 1, 0, THUMBNAIL_SIDE - 1) * THUMBNAIL_SIDE +
                           clamp(column + i % 3 - 1, 0, THUMBNAIL_SIDE - 1)] > beyond;
    return is_through;
}

/* How many of every `step`th thumbnail see through a place. It stops counting above `enough`. */
INLINE uint count_through(global const float *thumbnails, global const ViewParams *views,
                          uint count, uint step, float3 place, float gap, uint enough)
{
    uint through = 0;
    for (uint i = 0; i < count && through <= enough; i += step) {
        ViewParams view = views[i];
        through += sees_through(thumbnails + i * THUMBNAIL_CELLS, &view, place, gap);
    }
    return through;
}

/*
 * A vertex gets 0 views if more frames see through it than saw it. Each thumbnail stands for
 * `frames_each` frames, but a speck needs more thumbnails than it has views.
 */
kernel PER_PIXEL void checkFreeSpace(global const float *thumbnails, global const ViewParams *views,
                                     uint thumbnail_count, uint frames_each, float voxels_per_metre,
                                     global uint4 *vertices, uint count)
{
    uint index = get_global_id(0);
    if (index >= count)
        return;
    uint4 vertex = vertices[index];
    uint seen = vertex.w >> 24, step = thumbnail_count / THUMBNAILS_ASKED_FIRST + 1;
    float3 place = as_float3(vertex.xyz) * voxels_per_metre;
    bool is_confirmed = seen >= CONFIRMED_VIEWS;
    if (is_confirmed && (seen == VIEWS_MAX || !count_through(thumbnails, views, thumbnail_count,
                                                             step, place, MOVED_FRACTION, 0)))
        return;
    uint enough = is_confirmed ? max(seen / frames_each, CONFIRMED_VIEWS - 1U) : seen;
    if (count_through(thumbnails, views, thumbnail_count, 1, place,
                      is_confirmed ? MOVED_FRACTION : NOISE_FRACTION, enough) > enough)
        vertices[index].w = vertex.w & 0xFFFFFF;
}

#pragma OPENCL FP_CONTRACT OFF
