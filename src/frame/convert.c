#include "frame/pipeline.h"

/* The fused kernels take a pixel's own depth and 8-bit colour straight to its record. */
static bool can_fuse(const Conversion *conversion)
{
    const Processing *processing = conversion->processing;
    bool needs_neighbours = processing->edge_filter > 0 || processing->smooth_radius > 0 ||
                            processing->mesh ||
                            conversion->layout.attributes[ATTRIBUTE_NORMAL].type;
    bool needs_float_color =
        conversion->color && (conversion->rig->color_source != COLOR_REGISTERED ||
                              conversion->color->type != SAMPLE_U8 || processing->lut.size);
    return !needs_neighbours && !needs_float_color && !processing->force_staged &&
           !conversion->dump_folder;
}

static cl_mem upload(DeviceQueue *queue, BufferId id, const Image *image)
{
    return image ? queue_upload(queue, id, image->pixels.data, image->pixels.size) : NULL;
}

static uint64_t shape_of(const Image *image)
{
    return image ? (uint64_t)image->width << 16 | (uint64_t)image->height : 0;
}

/* Built on the first frame, and again only when the camera changes. */
static cl_mem ray_table(const Pass *pass)
{
    static const ProgramSpec program = {.files = "frame/lens frame/rays"};
    const Lens *lens = &pass->conversion->rig->depth.lens;
    if (!lens_distorts(lens))
        return NULL;
    struct {
        PinholeParams pinhole;
        LensParams lens;
        int width, height;
    } inputs = {pass->frame.pinhole, lens_params(lens), pass->frame.width, pass->frame.height};
    cl_mem rays = queue_buffer(pass->queue, BUFFER_RAYS, pass->pixels * sizeof(cl_float2));
    if (!queue_holds(pass->queue, BUFFER_RAYS, &inputs, sizeof inputs))
        queue_launch(pass->queue, &program, "buildRays", pass->grid,
                     ARGS(ARG(rays), ARG(inputs.pinhole), ARG(inputs.lens), ARG(inputs.width)));
    return rays;
}

bool convert_frame(DeviceQueue *queue, const Conversion *conversion, Cloud *cloud,
                   PixelCounts *counts, Error *error)
{
    const Image *depth = conversion->depth;
    *cloud = (Cloud){.layout = conversion->layout};
    *counts = (PixelCounts){.staged = !can_fuse(conversion)};
    Pass pass = {.queue = queue,
                 .conversion = conversion,
                 .frame = frame_params(conversion),
                 .pixels = image_pixel_count(depth),
                 .grid = {(size_t)depth->width, (size_t)depth->height, PER_PIXEL},
                 .cloud = cloud,
                 .counts = counts};
    queue_begin(queue, shape_of(depth) << 32 | shape_of(conversion->color), error);
    pass.raw_depth = upload(queue, BUFFER_RAW_DEPTH, depth);
    pass.raw_color = upload(queue, BUFFER_RAW_COLOR, conversion->color);
    pass.mask = upload(queue, BUFFER_MASK, conversion->mask);
    pass.rays = ray_table(&pass);

    bool dumped = true;
    if (counts->staged) {
        Stages stages = run_stages(&pass);
        pack_staged(&pass, &stages);
        dumped = !conversion->dump_folder || dump_stages(&pass, &stages, error);
    } else {
        pack_fused(&pass);
    }
    return queue_end(queue) && dumped;
}
