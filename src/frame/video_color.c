#include "frame/video_color.h"

#include "image/roles.h"
#include "video/video.h"

/* From this ratio of sizes on, the nearest pixel lies within a sixth of a depth pixel's centre. */
enum { SHRINK_MIN = 3 };

void video_color_describe(Frame *frame)
{
    const EncodedImage *encoded = &frame->info.color;
    Image *color = &frame->color;
    image_start(color, encoded->name, IMAGE_VIDEO);
    color->width = encoded->video->index.width;
    color->height = encoded->video->index.height;
    color->channels = 3;
    color->type = SAMPLE_U8;
    color->has_lossy_color = true;
    encoded->read_checksum(encoded, &color->checksum);
}

bool video_color_read(Frame *frame, bool mirrors, Error *error)
{
    const EncodedImage *encoded = &frame->info.color;
    RgbdCamera *rgbd = &frame->rgbd;
    Image *color = &frame->color;
    if (rgbd->color_source == COLOR_SAME_VIEW && color->width >= SHRINK_MIN * frame->depth.width &&
        !frame->may_be_photo) {
        rgbd->color_source = COLOR_REGISTERED;
        color->width = frame->depth.width;
        color->height = frame->depth.height;
    }
    ImageShape shape = {(size_t)color->width, (size_t)color->height, 3, SAMPLE_U8};
    if (!image_allocate(color, shape, error) ||
        !video_read(encoded->video, encoded->index, color, error))
        return false;
    if (mirrors)
        image_mirror(color);
    return true;
}
