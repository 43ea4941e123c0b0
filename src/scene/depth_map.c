#include "scene/depth_map.h"

#include <math.h>

#include "cloud/cloud.h"
#include "frame/pack.h"
#include "frame/params.h"

/* The camera's block stays below this, so that no sum of two blocks' indices overflows. */
#define ORIGIN_MAX 0x1p28
/* In radians. Slopes are measured over about this angle, as noise hides them between pixels. */
#define SLOPE_ANGLE (1.0 / 300)
enum { SLOPE_SPAN_MAX = 8 };

static void set_camera(ViewParams *view, const Camera *camera, const PackInput *input, int stride)
{
    view->width = (int)input->columns;
    view->height = (int)input->rows;
    view->fx = (float)(camera->fx / stride);
    view->fy = (float)(camera->fy / stride);
    view->cx = (float)(camera->cx / stride);
    view->cy = (float)(camera->cy / stride);
    view->has_lens = !camera_is_plain_pinhole(camera);
    if (view->has_lens) {
        view->lens = lens_params(camera);
        view->left = view->lens.centre_x - view->lens.valid_radius;
        view->right = view->lens.centre_x + view->lens.valid_radius;
        view->top = view->lens.centre_y - view->lens.valid_radius;
        view->bottom = view->lens.centre_y + view->lens.valid_radius;
        return;
    }
    float first = (-0.5F - view->cy) / view->fy, last = first + (float)view->height / view->fy;
    view->left = (-0.5F - view->cx) / view->fx;
    view->right = view->left + (float)view->width / view->fx;
    view->top = fminf(first, last);
    view->bottom = fmaxf(first, last);
}

bool depth_map_place(DepthMap *map, const Transform *volume_from_camera, Error *error)
{
    ViewParams *view = &map->view;
    Transform local_from_camera = *volume_from_camera;
    for (int axis = 0; axis < 3; axis++) {
        double place = local_from_camera.m[axis][3] / map->voxel_size,
               block = floor(place / BLOCK_SIDE);
        if (!(fabs(block) < ORIGIN_MAX))
            return fail(error, "its pose lies 2^31 voxels from the origin; subtract an offset "
                               "from the poses, or raise --voxel");
        view->origin[axis] = (int)block;
        local_from_camera.m[axis][3] = place - block * BLOCK_SIDE;
    }
    Transform camera_from_local = transform_inverse(&local_from_camera);
    transform_to_floats(&local_from_camera, view->local_from_camera);
    transform_to_floats(&camera_from_local, view->camera_from_local);
    return true;
}

static const ProgramSpec resampling = {.files = {"scene/resample"}};

/* True if many pixels are gaps between readings, as when depth is projected into a larger image. */
static bool has_many_gaps(const Image *depth, const FrameParams *frame)
{
    enum { GAP_RADIUS = 2, HOLES_ONE_IN = 20 };
    const DepthParams *params = &frame->depth;
    size_t width = (size_t)depth->width, pixels = image_pixel_count(depth), readings = 0, holes = 0;
    size_t stride = (size_t)frame->stride, margin = GAP_RADIUS * stride * width;
    size_t step = depth_sample_step(depth, DEPTH_SAMPLE_SIZE);
    for (size_t i = margin; i + margin < pixels; i += step) {
        if (depth_at(depth, params, i) > 0) {
            readings++;
            continue;
        }
        unsigned sides = 0;
        for (size_t far = stride; far <= GAP_RADIUS * stride; far += stride) {
            const size_t around[] = {i - far, i + far, i - far * width, i + far * width};
            for (unsigned side = 0; side < COUNT_OF(around); side++)
                sides |= (depth_at(depth, params, around[side]) > 0 ? 1U : 0U) << side;
        }
        holes += (sides & 3) == 3 || sides >> 2 == 3;
    }
    return HOLES_ONE_IN * holes > readings;
}

/* Along the rows and then down the columns, which leaves the result in `depths` again. */
static void fill_gaps(DepthMap *map, const DeviceFrame *strided)
{
    DeviceBuffer *images[] = {&map->depths, &map->readings};
    for (int pass = 0; pass < 2; pass++) {
        cl_int2 step = {{pass == 0, pass == 1}};
        launch_per_pixel(strided, &resampling, "fillGaps",
                         ARGS(BUFFER(images[pass]), BUFFER(images[1 - pass]),
                              BUFFER(strided->raw_color ? &map->colors : NULL), ARG(step),
                              ARG(strided->params)));
    }
}

static void weigh(DepthMap *map, const DeviceFrame *frame, bool fills_gaps)
{
    const ViewParams *view = &map->view;
    DeviceFrame strided = *frame;
    strided.params.width = view->width;
    strided.params.height = view->height;
    strided.params.jump *= (float)strided.params.stride;
    strided.grid = grid_per_pixel((size_t)view->width, (size_t)view->height);
    map->grid = strided.params;
    if (fills_gaps)
        fill_gaps(map, &strided);
    cl_int span = (cl_int)fmin(fmax(round(view->fx * SLOPE_ANGLE), 1), SLOPE_SPAN_MAX);
    cl_float2 steps_to_slope = {{view->fx / (float)span, view->fy / (float)span}};
    ProgramSpec program = depth_map_fusion_program(map);
    queue_launch(frame->queue, &program, "weighReadings",
                 grid_in_lanes(frame->queue, view->width, view->height),
                 ARGS(BUFFER(&map->depths), BUFFER(&map->readings), ARG(span), ARG(steps_to_slope),
                      ARG(strided.params)));
}

bool depth_map_fill(DepthMap *map, PreparedDepth depth, double voxel_size, size_t sequence,
                    PixelCounts *counts, Error *error)
{
    const DeviceFrame *frame = depth.device;
    DeviceQueue *queue = frame->queue;
    bool has_color = frame->raw_color != NULL;
    PlacementParams unused = {0};
    PackInput input =
        pack_input(frame, &unused,
                   record_layout(false, has_color ? TYPE_BGR0 : TYPE_ABSENT, TYPE_ABSENT), NULL);
    ViewParams *view = &map->view;
    *view = (ViewParams){0};
    map->queue = queue;
    map->has_color = has_color;
    map->rays = frame->rays;
    map->rays_width = frame->params.width;
    map->voxel_size = voxel_size;
    set_camera(view, &frame->rgbd->depth, &input, frame->params.stride);

    size_t size = input.columns * input.rows * sizeof(cl_float);
    cl_uint columns = (cl_uint)input.columns;
    cl_float voxels_per_metre = (cl_float)(1 / voxel_size);
    map->range = depth_range_find(&frame->rgbd->depth, depth.sample, frame->processing, voxel_size);
    cl_float max_depth = (cl_float)map->range.metres;
    ProgramSpec program = input.program;
    program_add_file(&program, "scene/take_readings");
    Grid grid = queue->context->traits.vector_width > 1 ? grid_per_pixel(input.rows, 1)
                                                        : grid_per_pixel(input.columns, input.rows);
    buffer_reserve(queue, &map->readings, size);
    queue_launch_with(queue, &program, "takeReadings", grid, input.arguments,
                      ARGS(ARG(columns), ARG(view->height), ARG(voxels_per_metre), ARG(max_depth),
                           BUFFER(buffer_reserve(queue, &map->depths, size)),
                           BUFFER(has_color ? buffer_reserve(queue, &map->colors, size) : NULL)));
    weigh(map, frame, has_many_gaps(depth.image, &frame->params));
    pack_count(&map->counter, frame, counts);
    view->farthest = fminf(counts->farthest, max_depth) * voxels_per_metre;
    /* Steps of the golden ratio spread evenly. It stays below 1 when added to 255 in a float. */
    view->dither = (float)(0.999 * fmod(0.5 + 0.6180339887 * (double)sequence, 1));
    return queue_finish(queue, error);
}

const DepthMap *depth_map_upsample(const DepthMap *map, UpsampledDepth *fine)
{
    cl_int factor = map->range.upsampling;
    if (factor == 1)
        return map;
    DeviceQueue *queue = map->queue;
    DepthMap *result = &fine->map;
    ViewParams *view = &result->view;
    *view = map->view;
    view->width *= factor;
    view->height *= factor;
    view->fx *= (float)factor;
    view->fy *= (float)factor;
    view->cx = (view->cx + 0.5F) * (float)factor - 0.5F;
    view->cy = (view->cy + 0.5F) * (float)factor - 0.5F;
    result->grid = (FrameParams){.width = view->width, .height = view->height, .stride = 1};
    result->queue = queue;
    result->has_color = map->has_color;
    result->rays_width = view->width;
    size_t size = (size_t)view->width * (size_t)view->height * sizeof(cl_float);
    queue_wait(queue); /* the last frame may still be reading the buffers, which may have to grow */
    result->rays = map->rays ? buffer_reserve(queue, &fine->rays, 2 * size) : NULL;
    queue_launch(
        queue, &resampling, "upsampleReadings",
        grid_per_pixel((size_t)view->width, (size_t)view->height),
        ARGS(BUFFER(&map->readings), BUFFER(result->has_color ? &map->colors : NULL),
             BUFFER(map->rays), ARG(map->rays_width), ARG(map->grid), ARG(factor),
             BUFFER(buffer_reserve(queue, &result->readings, size)),
             BUFFER(result->has_color ? buffer_reserve(queue, &result->colors, size) : NULL),
             BUFFER(result->rays)));
    return result;
}

ProgramSpec depth_map_program(const DepthMap *map, ProgramSpec program)
{
    program_add_options(&program, "-DLANES=VECTOR_WIDTH -DHAS_LENS=%d -DHAS_COLOR=%d",
                        map->view.has_lens, map->has_color);
    return program;
}

ProgramSpec depth_map_fusion_program(const DepthMap *map)
{
    return depth_map_program(
        map, (ProgramSpec){.files = {"scene/weigh", "scene/allocate", "scene/integrate"}});
}

void depth_map_free(DepthMap *map)
{
    FREE_BUFFERS(&map->depths, &map->readings, &map->colors);
    packer_free(&map->counter);
}
