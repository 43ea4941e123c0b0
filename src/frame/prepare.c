#include "frame/prepare.h"

#include "frame/params.h"

/*
 * One kernel for each step, with a whole image between each two. Unless all are asked for, it runs
 * only the steps that the direct pack kernels cannot do from a pixel's own depth and 8-bit colour.
 */
static void run_stages(Stages *stages, DeviceFrame *frame)
{
    const Processing *processing = frame->processing;
    bool runs_all = processing->force_staged || processing->dumps;
    bool has_second_camera = frame->rgbd->color_source == COLOR_SECOND_CAMERA ||
                             frame->rgbd->color_source == COLOR_MISSING;
    bool needs_neighbours =
        depth_is_filtered(frame) || processing->mesh || processing->normals || has_second_camera;
    bool needs_float_color = frame->rgbd->color_source != COLOR_REGISTERED ||
                             frame->color_type != SAMPLE_U8 || processing->lut.size;

    if (runs_all || needs_neighbours || processing->radial_depth || processing->crops ||
        processing->drops_movers) {
        depth_to_metres(&stages->depth, frame); /* depth_Ushort2Float */
        depth_select(&stages->depth, frame);
        depth_filter(&stages->depth, frame);
    }
    if ((runs_all && !frame->raw_color) || has_second_camera || processing->dumps)
        points_from_depth(&stages->points, frame); /* depthTo3D */
    if (frame->raw_color && (runs_all || needs_float_color)) {
        color_develop(&stages->color, frame); /* separateRGBChannels, applyLut, rgbNorm */
        if (has_second_camera)
            color_paint_uncolored(frame);
    }
    if (runs_all && frame->raw_color) {
        points_with_color(&stages->points, frame); /* rgbdTo8D */
        points_split(&stages->points, frame);      /* splitPC8D */
    } else if (runs_all) {
        frame->geometry = frame->xyzw;
    }
    if (processing->normals)
        points_fit_normals(&stages->points, frame);
}

static DeviceBuffer *upload(DeviceQueue *queue, DeviceBuffer *buffer, const Image *image)
{
    return image ? buffer_upload(queue, buffer, image->pixels.data, image->pixels.size) : NULL;
}

DeviceFrame prepare(Stages *stages, DeviceQueue *queue, FrameImages images, const RgbdCamera *rgbd,
                    const Processing *processing)
{
    const Image *depth = images.depth;
    DeviceFrame frame = {.queue = queue,
                         .processing = processing,
                         .rgbd = rgbd,
                         .depth_type = depth->type,
                         .color_type = images.color ? images.color->type : SAMPLE_U8,
                         .label_type = images.labels ? images.labels->type : SAMPLE_U8,
                         .params = frame_params(rgbd, processing),
                         .pixels = image_pixel_count(depth),
                         .grid = grid_per_pixel((size_t)depth->width, (size_t)depth->height)};
    frame.raw_depth = upload(queue, &stages->raw_depth, depth);
    frame.raw_color = upload(queue, &stages->raw_color, images.color);
    frame.mask = upload(queue, &stages->mask, images.mask);
    frame.labels = upload(queue, &stages->labels, images.labels);
    depth_build_rays(&stages->depth, &frame);
    run_stages(stages, &frame);
    return frame;
}

void prepare_end(Stages *stages)
{
    buffer_end_upload(&stages->raw_depth);
    buffer_end_upload(&stages->raw_color);
    buffer_end_upload(&stages->mask);
    buffer_end_upload(&stages->labels);
}

void stages_free(Stages *stages)
{
    FREE_BUFFERS(&stages->raw_depth, &stages->raw_color, &stages->mask, &stages->labels);
    depth_stage_free(&stages->depth);
    color_stage_free(&stages->color);
    point_stage_free(&stages->points);
}
