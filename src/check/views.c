#include "check/views.h"

#include <stdlib.h>
#include <sys/param.h>

#include "frame/params.h"

static void describe_camera(Thumbnail *thumbnail, const Camera *camera, int side)
{
    thumbnail->columns = camera->width / side;
    thumbnail->rows = camera->height / side;
    thumbnail->fx = (float)(camera->fx / side);
    thumbnail->fy = (float)(camera->fy / side);
    thumbnail->cx = (float)((camera->cx + 0.5) / side);
    thumbnail->cy = (float)((camera->cy + 0.5) / side);
    thumbnail->has_lens = !camera_is_plain_pinhole(camera);
    thumbnail->lens = lens_params(camera);
}

/* Takes the first reading among a few pixels in the middle of each cell, as depth may be sparse. */
static void take_readings(Thumbnail *thumbnail, const Frame *frame, const Processing *processing,
                          int side)
{
    enum { WINDOW = 3 };
    const Camera *camera = &frame->rgbd.depth;
    const Image *mask = frame->info.mask.name || frame->info.confidence.name ? &frame->mask : NULL;
    DepthParams params = depth_params(&frame->rgbd);
    int window = MIN(side, WINDOW), first = (side - window + 1) / 2;
    memset(thumbnail->readings, 0, sizeof thumbnail->readings);
    for (int cell = 0; cell < thumbnail->columns * thumbnail->rows; cell++) {
        float *reading = thumbnail->readings[cell];
        for (int i = 0; i < window * window && reading[2] == 0; i++) {
            int u = cell % thumbnail->columns * side + first + i % window;
            int v = cell / thumbnail->columns * side + first + i / window;
            size_t pixel = (size_t)v * (size_t)camera->width + (size_t)u;
            double z = depth_at(&frame->depth, &params, pixel);
            if (z < processing->min_depth || z > processing->max_depth ||
                (mask && image_sample(mask, pixel) < (unsigned)processing->mask_min))
                continue;
            reading[0] = (float)((u - camera->cx) / camera->fx);
            reading[1] = (float)((v - camera->cy) / camera->fy);
            reading[2] = (float)z;
        }
    }
}

void views_take(Views *views, int index, const Frame *frame, const Processing *processing)
{
    const Camera *camera = &frame->rgbd.depth;
    Thumbnail *thumbnail = &views->thumbnails[index];
    int side = (int)ceil(sqrt((double)image_pixel_count(&frame->depth) / CHECK_CELLS));
    View *view = &views->items[index];
    view->is_taken = frame->sample.count > 0 && MIN(camera->width, camera->height) >= side;
    if (!view->is_taken)
        return;
    view->world_from_camera = frame->info.world_from_camera;
    view->mount = frame->info.mount;
    thumbnail->middle_depth = (float)depth_sample_quantile(&frame->sample, 0.5);
    view->assumed_scale = frame->rgbd.scale_assumed && frame->rgbd.encoding == ENCODING_LINEAR
                              ? frame->rgbd.depth_scale
                              : 0;
    describe_camera(thumbnail, camera, side);
    thumbnail->is_radial = processing->radial_depth || frame->is_named_radial;
    take_readings(thumbnail, frame, processing, side);
}

void views_copy(Views *to, int at, const Views *from, int index)
{
    to->items[at] = from->items[index];
    to->thumbnails[at] = from->thumbnails[index];
}

void views_pair(Views *views, int a, int b)
{
    int first = MIN(a, b), second = MAX(a, b);
    if (a == b || !views->items[a].is_taken || !views->items[b].is_taken)
        return;
    for (int i = 0; i < views->pair_count; i++)
        if (views->pairs[i][0] == first && views->pairs[i][1] == second)
            return;
    views->pairs[views->pair_count][0] = first;
    views->pairs[views->pair_count++][1] = second;
}

double turn_between(const Transform *a, const Transform *b)
{
    Transform inverse = transform_inverse(a), between = transform_compose(&inverse, b);
    return transform_angle(&between);
}

/* The other view that is turned least against this one, and is not used yet; or -1. */
static int find_nearest(const Views *views, int own, const bool *is_used)
{
    /* Among views that are turned alike, those that came soon after each other overlap most. */
    const double radians_per_place = 0.01;
    const View *view = &views->items[own];
    int nearest = -1;
    double least = INFINITY;
    for (int i = 0; i < views->count; i++) {
        const View *other = &views->items[i];
        if (i == own || is_used[i] || !other->is_taken ||
            (views->is_across && other->recording == view->recording))
            continue;
        double turn = turn_between(&view->world_from_camera, &other->world_from_camera) +
                      radians_per_place * abs(i - own);
        nearest = turn < least ? i : nearest;
        least = fmin(least, turn);
    }
    return nearest;
}

void views_pair_nearest(Views *views)
{
    for (int own = 0; own < views->count; own++) {
        bool is_used[VIEWS_CHECKED_MAX] = {0};
        for (int k = 0, other; k < PARTNERS_MAX; k++) {
            if ((other = find_nearest(views, own, is_used)) < 0)
                break;
            is_used[other] = true;
            views_pair(views, own, other);
        }
    }
}

void views_crop(Views *views, const Transform *output_from_world, const Bounds *box)
{
    for (int i = 0; i < views->count; i++) {
        Transform pose = transform_compose(output_from_world, &views->items[i].world_from_camera);
        for (int cell = 0; cell < CHECK_CELLS; cell++) {
            float *reading = views->thumbnails[i].readings[cell], z = reading[2];
            float point[3] = {reading[0] * z, reading[1] * z, z};
            transform_apply(&pose, point, 1, point);
            for (int axis = 0; axis < 3; axis++)
                if (point[axis] < box->least[axis] || point[axis] > box->most[axis])
                    reading[2] = 0;
        }
    }
}
