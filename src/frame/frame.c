#include "frame/frame.h"

void frame_prepare(Frame *frame, DeviceQueue *queue, const Processing *processing)
{
    frame->processing = *processing;

    frame->processing.radial_depth |= frame->is_named_radial;
    frame->processing.keeps_float_color =
        frame->style.format && type_is_vector(frame->style.format->color_type);
    FrameImages images = {&frame->depth, frame_color(frame), frame_mask(frame),
                          frame_labels(frame)};
    frame->device = prepare(&frame->stages, queue, images, &frame->rgbd, &frame->processing);
}

bool frame_download(Frame *frame, const Transform *output_from_camera, RecordLayout layout,
                    Error *error)
{
    frame->cloud = (Cloud){.layout = layout};
    frame->counts = (PixelCounts){0};
    pack_frame(&frame->pack, &frame->device, output_from_camera, &frame->cloud, &frame->counts);
    return queue_finish(frame->device.queue, error);
}

void frame_blame(const Frame *frame, Error *error)
{
    if (error->kind == ERROR_INPUT)
        error_prefix(error, "%s: ", frame->depth.label);
}

void frame_end_step(Frame *frame, const char *step)
{
    frame->step_start = profile_lap(&frame->profile, step, frame->step_start);
}

void frame_clear(Frame *frame)
{
    prepare_end(&frame->stages);
    buffer_lend_staging(&frame->stages.raw_depth, &frame->depth.pixels);
    buffer_lend_staging(&frame->stages.raw_color, &frame->color.pixels);
    frame->device = (DeviceFrame){0};
    frame->notes.count = 0;

    frame->counts = (PixelCounts){0};
    frame->cloud = (Cloud){0};
    frame->provenance = (Provenance){0};
}

void frame_free(Frame *frame)
{
    stages_free(&frame->stages);
    pack_stage_free(&frame->pack);
    image_free(&frame->depth);
    image_free(&frame->color);
    image_free(&frame->mask);
    image_free(&frame->labels);
    image_free(&frame->confidence);
    bytes_free(&frame->sampled);
    for (size_t i = 0; i < COUNT_OF(frame->scratch); i++)
        decoder_scratch_free(&frame->scratch[i]);
}
