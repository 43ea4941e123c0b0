#include "texture/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "frame/params.h"
#include "texture/shelves.h"

/* Photos start at multiples of this, so that no level mixes two of them. */
enum { SLOT_UNIT = 1 << (SHEET_LEVELS - 1), COARSEST_SIDE_MAX = 128 };
/* A sight map's longest side is within these, and all maps together aim at so many pixels. */
enum { MAP_SIDE_MIN = 160, MAP_SIDE_MAX = 320, MAP_PIXELS = 4000000 };
#define NO_DEPTH 0x7F800000U /* the bits of infinity */

typedef struct {
    Sheet *sheet;
    DeviceQueue *queue;
    Stages stages;
    DeviceBuffer mesh_depths, own_depths, edges, distances;
} Builder;

static int slot_units(int pixels)
{
    return (pixels + SLOT_UNIT - 1) / SLOT_UNIT;
}

/* A map is a pinhole image, so behind a barrel lens it must be wider than the photo. */
static void describe_map(PhotoParams *params, const Camera *camera, double side)
{
    double left = (-0.5 - camera->cx) / camera->fx, right = left + camera->width / camera->fx;
    double first = (-0.5 - camera->cy) / camera->fy, last = first + camera->height / camera->fy;
    double spare = params->has_lens ? 0.15 * (right - left) : 0;
    double width = right - left + 2 * spare, height = fabs(last - first) + 2 * spare;
    double focal = fmin(side / fmax(width, height), camera->fx);
    params->map_focal = (float)focal;
    params->map_cx = (float)(0.5 + (spare - left) * focal);
    params->map_cy = (float)(0.5 + (spare - fmin(first, last)) * focal);
    params->map_width = (int)(width * focal) + 3;
    params->map_height = (int)(height * focal) + 3;
}

static PhotoParams describe_photo(const Photo *photo, const Box *slot, double map_side)
{
    const Camera *camera = &photo->rgbd.color;
    PhotoParams params = {.left = slot->left * SLOT_UNIT,
                          .top = slot->top * SLOT_UNIT,
                          .width = photo->color.width,
                          .height = photo->color.height,
                          .fx = (float)camera->fx,
                          .fy = (float)camera->fy,
                          .cx = (float)camera->cx,
                          .cy = (float)camera->cy,
                          .has_lens = !camera_is_plain_pinhole(camera),
                          .lens = lens_params(camera),
                          .quality = (float)(camera->fx * sqrt(photo->sharpness))};
    Transform depth_from_world = transform_inverse(&photo->world_from_camera);
    Transform color_from_world =
        transform_compose(&photo->rgbd.color_from_depth, &depth_from_world);
    Transform world_from_color = transform_inverse(&color_from_world);
    transform_apply(&world_from_color, params.eye, 1, params.eye);
    transform_to_floats(&color_from_world, params.camera_from_world);
    transform_to_floats(&color_from_world, params.map_from_world);
    describe_map(&params, camera, map_side);
    return params;
}

/* Returns the pixels of all sight maps. */
static size_t lay_out(Sheet *sheet, const Album *album)
{
    Box slots[PHOTOS_MAX];
    int longest = 0;
    for (size_t i = 0; i < album->count; i++) {
        const Image *color = &album->photos[i].color;
        slots[i] = (Box){slot_units(color->width), slot_units(color->height), .number = i};
        longest = MAX(longest, MAX(color->width, color->height));
    }
    Box all = shelves_pack(slots, album->count, INT_MAX);
    sheet->size = (cl_int2){{all.width * SLOT_UNIT, all.height * SLOT_UNIT}};
    sheet->count = (cl_int)album->count;
    while (sheet->coarsest + 1 < SHEET_LEVELS && longest >> sheet->coarsest > COARSEST_SIDE_MAX)
        sheet->coarsest++;
    double side = fmin(fmax(sqrt((double)MAP_PIXELS / sheet->count), MAP_SIDE_MIN), MAP_SIDE_MAX);
    size_t pixels = 0;
    for (const Box *slot = slots; slot < slots + album->count; slot++) {
        PhotoParams *params = &sheet->photos[slot->number];
        *params = describe_photo(&album->photos[slot->number], slot, side);
        params->map_first = (unsigned)pixels;
        pixels += (size_t)params->map_width * (size_t)params->map_height;
    }
    return pixels;
}

/* The colour stage works on the depth's grid, so here the colour image stands in for that too. */
static void copy_photo(Builder *builder, const Photo *photo, const PhotoParams *params,
                       const Processing *processing)
{
    const Image *color = &photo->color;
    Sheet *sheet = builder->sheet;
    DeviceFrame frame = {.queue = builder->queue,
                         .processing = processing,
                         .rgbd = &(RgbdCamera){.color_source = COLOR_REGISTERED},
                         .color_type = color->type,
                         .params = {.width = color->width, .height = color->height},
                         .pixels = image_pixel_count(color),
                         .grid = grid_per_pixel((size_t)color->width, (size_t)color->height),
                         .raw_color = buffer_upload(builder->queue, &builder->stages.raw_color,
                                                    color->pixels.data, color->pixels.size)};
    if (color->type != SAMPLE_U8 || processing->lut.size || processing->rgb_norm)
        color_develop(&builder->stages.color, &frame);
    cl_int4 place = {{params->left, params->top, params->width, params->height}};
    cl_int width = slot_units(color->width) * SLOT_UNIT;
    queue_launch(builder->queue, &sheet->program, "copyPhoto",
                 grid_per_pixel((size_t)width, (size_t)slot_units(color->height) * SLOT_UNIT),
                 ARGS(BUFFER(frame.raw_color), BUFFER(frame.red), BUFFER(frame.green),
                      BUFFER(frame.blue), ARG(place), ARG(width), BUFFER(sheet->levels),
                      ARG(sheet->size.s[0])));
}

static void draw_sight_map(Builder *builder, const Photo *photo, cl_int number,
                           const DeviceMesh *mesh, const Processing *processing)
{
    Sheet *sheet = builder->sheet;
    DeviceQueue *queue = builder->queue;
    const ProgramSpec *program = &sheet->program;
    const PhotoParams *params = &sheet->photos[number];
    cl_int2 size = {{params->map_width, params->map_height}};
    Grid grid = grid_per_pixel((size_t)params->map_width, (size_t)params->map_height);
    size_t pixels = grid.size[0] * grid.size[1];
    DeviceBuffer *depths = buffer_fill(queue, &builder->mesh_depths, pixels, NO_DEPTH),
                 *own = buffer_fill(queue, &builder->own_depths, pixels, NO_DEPTH),
                 *edges = buffer_reserve(queue, &builder->edges, pixels * sizeof(cl_float2)),
                 *distances = buffer_reserve(queue, &builder->distances, pixels * sizeof(cl_float));
    queue_launch(queue, program, "drawMeshDepth", grid_per_pixel(mesh->face_count, 1),
                 ARGS(BUFFER(&mesh->positions), BUFFER(&mesh->faces), ARG(mesh->face_count),
                      BUFFER(&sheet->params), ARG(number), BUFFER(depths)));

    /* Readings beyond --min-depth and --max-depth hide things too. */
    RgbdCamera rgbd = photo->rgbd;
    rgbd.color_source = COLOR_ABSENT;
    Processing all = {.radial_depth = processing->radial_depth,
                      .max_depth = INFINITY,
                      .mask_min = processing->mask_min,
                      .stride = 1,
                      .crops = true};
    FrameImages images = {&photo->depth, .mask = photo->mask.pixels.size ? &photo->mask : NULL};
    DeviceFrame frame = prepare(&builder->stages, queue, images, &rgbd, &all);
    ColorParams color = color_params(&rgbd, &all);
    launch_per_pixel(&frame, program, "drawOwnDepth",
                     ARGS(BUFFER(frame.metres), BUFFER(frame.statuses), BUFFER(frame.rays),
                          ARG(frame.params), ARG(color), BUFFER(&sheet->params), ARG(number),
                          BUFFER(own)));

    queue_launch(queue, program, "findSilhouettes", grid,
                 ARGS(BUFFER(depths), BUFFER(own), ARG(size), ARG(mesh->voxel), BUFFER(edges)));
    queue_launch(queue, program, "spreadSilhouettes", grid,
                 ARGS(BUFFER(edges), ARG(params->map_width), BUFFER(distances)));
    queue_launch(queue, program, "finishSightMap", grid,
                 ARGS(BUFFER(edges), BUFFER(distances), BUFFER(own), ARG(size),
                      BUFFER(&sheet->maps), ARG(params->map_first)));
}

/* Makes the smaller levels, and hands each to a texture unit if the program reads from those. */
static void finish_levels(Sheet *sheet, DeviceQueue *queue, bool uses_images)
{
    for (int level = 0; level <= sheet->coarsest; level++) {
        DeviceBuffer *own = &sheet->levels[level], image = {0};
        size_t sides[] = {(size_t)sheet->size.s[0] >> level, (size_t)sheet->size.s[1] >> level, 1};
        cl_int half_width = (cl_int)sides[0] / 2;
        if (level < sheet->coarsest)
            queue_launch(
                queue, &sheet->program, "halveSheet", grid_per_pixel(sides[0] / 2, sides[1] / 2),
                ARGS(BUFFER(own), BUFFER(buffer_reserve(queue, own + 1, sides[0] * sides[1])),
                     ARG(half_width)));
        if (uses_images) {
            buffer_image(queue, &image, CL_UNORM_INT8, sides, own);
            FREE_BUFFERS(own); /* OpenCL keeps its memory until the copy is done */
            *own = image;
        }
    }
}

bool sheet_fill(Sheet *sheet, Album *album, const DeviceMesh *mesh, DeviceQueue *queue,
                Error *error)
{
    static const ProgramSpec images = {.files = {"texture/sheet", "texture/atlas"},
                                       .options = "-DUSE_IMAGES=1"},
                             bytes = {.files = {"texture/sheet", "texture/atlas"},
                                      .options = "-DSAMPLE=uchar -DWHITE=255.0f -DHAS_ALPHA=1"};
    if (!(sheet->grids = calloc(album->count, sizeof(PhotoGrid))))
        return fail_memory(error);
    size_t map_pixels = lay_out(sheet, album);
    size_t width = (size_t)sheet->size.s[0], height = (size_t)sheet->size.s[1];
    bool uses_images = MAX(width, height) <= queue->context->traits.image_side_max &&
                       queue_can_launch(queue, &images, "paintTiles", 1);
    sheet->program = uses_images ? images : bytes;
    buffer_fill(queue, sheet->levels, width * height, 0);
    buffer_reserve(queue, &sheet->maps, map_pixels * sizeof(cl_float2));
    sheet_reset_gains(sheet);
    sheet_upload_photos(sheet, queue);

    Builder builder = {.sheet = sheet, .queue = queue};
    for (cl_int i = 0; i < sheet->count; i++) {
        draw_sight_map(&builder, &album->photos[i], i, mesh, &album->processing);
        copy_photo(&builder, &album->photos[i], &sheet->photos[i], &album->processing);
        queue_wait(queue);
        prepare_end(&builder.stages);
        photo_free(&album->photos[i]);
    }
    finish_levels(sheet, queue, uses_images);
    bool ok = queue_finish(queue, error);
    stages_free(&builder.stages);
    FREE_BUFFERS(&builder.mesh_depths, &builder.own_depths, &builder.edges, &builder.distances);
    return ok;
}

void sheet_reset_gains(Sheet *sheet)
{
    for (int i = 0; i < 3 * GRID_NODES * sheet->count; i++)
        sheet->grids[i / 3 / GRID_NODES].nodes[i / 3 % GRID_NODES].gain[i % 3] = 1;
}

void sheet_upload_photos(Sheet *sheet, DeviceQueue *queue)
{
    buffer_upload(queue, &sheet->params, sheet->photos, (size_t)sheet->count * sizeof(PhotoParams));
    buffer_upload(queue, &sheet->grids_there, sheet->grids,
                  (size_t)sheet->count * sizeof(PhotoGrid));
}

void sheet_free(Sheet *sheet)
{
    for (int level = 0; level < SHEET_LEVELS; level++)
        FREE_BUFFERS(&sheet->levels[level]);
    FREE_BUFFERS(&sheet->params, &sheet->grids_there, &sheet->maps);
    free(sheet->grids);
}
