#include "view/preview.h"

#include "device/buffer.h"
#include "image/image.h"
#include "view/framing.h"
#include "view/plan_grid.h"

/* A pixel has four samples of 20 bytes, or only one if four would exceed this. */
enum { SAMPLES_MAX = 1 << 24 };
/* When shapes are few they are large, so each is split among work-items of this many samples. */
enum { SAMPLES_PER_ITEM = 64 };

/* Chosen by eye. Colours have their own shadows, but plain grey needs all its shape from light. A
 * texture gets none. */
#define AMBIENT_FOR_COLOR 0.7F
#define AMBIENT_FOR_GREY 0.3F

static const ProgramSpec program = {.files = {"view/shade"},
                                    .options = "-DSAMPLE=uchar -DWHITE=1.0f"};

typedef struct {
    DeviceBuffer splats, faces, uvs, texture, depths, sums, pixels;
} Canvas;

static bool is_textured(const PreviewSample *sample)
{
    return sample->face_count && sample->texture.uvs;
}

static void draw_shapes(DeviceQueue *queue, Canvas *canvas, const PreviewSample *sample,
                        const PreviewParams *view)
{
    size_t samples = (size_t)view->width * (size_t)view->height;
    cl_uint count = (cl_uint)(sample->face_count ? sample->face_count : sample->count);
    buffer_fill(queue, &canvas->depths, samples, CL_UINT_MAX);
    buffer_fill(queue, &canvas->sums, 4 * samples, 0);
    if (count == 0)
        return;
    size_t items = 1 + samples / SAMPLES_PER_ITEM / count, rows = (size_t)view->height;
    Grid grid = grid_per_pixel(count, items < rows ? items : rows);
    buffer_upload(queue, &canvas->splats, sample->points, sample->count * sizeof(Splat));
    if (sample->face_count)
        buffer_upload(queue, &canvas->faces, sample->faces, count * sizeof(Face));
    const Texture *texture = &sample->texture;
    const DeviceBuffer *uvs = NULL, *texels = NULL;
    cl_int2 size = {{texture->width, texture->height}};
    if (is_textured(sample)) {
        uvs = buffer_upload(queue, &canvas->uvs, texture->uvs, count * sizeof(FaceUvs));
        texels = buffer_upload(queue, &canvas->texture, texture->pixels,
                               3 * (size_t)texture->width * (size_t)texture->height);
    }
    for (int pass = 0; pass < 2; pass++)
        queue_launch_with(queue, &program, sample->face_count ? "drawTriangles" : "drawDiscs", grid,
                          sample->face_count ? ARGS(BUFFER(&canvas->splats), BUFFER(&canvas->faces),
                                                    BUFFER(uvs), BUFFER(texels), ARG(size))
                                             : ARGS(BUFFER(&canvas->splats)),
                          ARGS(ARG(count), BUFFER(&canvas->depths),
                               BUFFER(pass ? &canvas->sums : NULL), ARG(*view)));
}

bool preview_draw(DeviceQueue *queue, PreviewSample *sample, const Provenance *provenance,
                  const PreviewChoices *choices, Bytes *png, Error *error)
{
    if (sample->count == 0 && sample->has_overflow)
        return fail(error, "no finite point to preview; check the depth scale and the poses");
    Transform eye_from_output =
        choices->is_plan
            ? framing_plan_from_output(&provenance->viewpoints)
            : framing_eye_from_output(&provenance->viewpoints, choices->yaw, choices->pitch);
    for (Splat *point = sample->points; point < sample->points + sample->count; point++) {
        transform_apply(&eye_from_output, point->position, 1, point->position);
        transform_apply(&eye_from_output, point->normal, 0, point->normal);
    }
    size_t width = (size_t)choices->width, height = (size_t)choices->height;
    int side = 4 * width * height <= SAMPLES_MAX ? 2 : 1;
    const uint8_t *background = choices->background;
    PreviewParams view = {.width = side * choices->width,
                          .height = side * choices->height,
                          .samples_per_side = side,
                          .ambient = is_textured(sample) ? 1
                                     : sample->has_color ? AMBIENT_FOR_COLOR
                                                         : AMBIENT_FOR_GREY,
                          .channels = choices->is_clear ? 4 : 3,
                          .background = {background[0], background[1], background[2]}};
    if (sample->count > 0 && sample->face_count == 0)
        sample_set_radii(sample);
    if (sample->count > 0 &&
        !framing_fit(&view, sample, choices->is_fused, choices->is_plan, error))
        return false;

    Canvas canvas = {0};
    size_t size = width * height * (size_t)view.channels;
    draw_shapes(queue, &canvas, sample, &view);
    queue_launch(queue, &program, "shadePixels", grid_per_pixel(width, height),
                 ARGS(BUFFER(&canvas.depths), BUFFER(&canvas.sums), ARG(view),
                      BUFFER(buffer_reserve(queue, &canvas.pixels, size))));
    const uint8_t *pixels = buffer_download(queue, &canvas.pixels, size);
    bool ok = queue_finish(queue, error);
    if (!ok && (error->out_of_memory || error->kind == ERROR_INPUT))
        error_prefix(error, "--preview-size %zux%zu: ", width, height);
    Bytes gridded = {0};
    if (ok && view.plan_depth > 0 && (ok = bytes_copy(&gridded, (ByteView){pixels, size}, error))) {
        plan_grid_draw(gridded.data, &view, &eye_from_output);
        pixels = gridded.data;
    }
    ok = ok && image_encode_png(pixels, choices->width, choices->height, view.channels,
                                provenance_gaps(provenance).text, png, error);
    bytes_free(&gridded);
    FREE_BUFFERS(&canvas.splats, &canvas.faces, &canvas.uvs, &canvas.texture, &canvas.depths,
                 &canvas.sums, &canvas.pixels);
    return ok;
}
