#include "source/frame_info.h"

#include "base/file.h"
#include "camera/load.h"

static bool decode_file(const EncodedImage *encoded, DecoderScratch *scratch, Image *image,
                        Error *error)
{
    return file_read(encoded->path, IMAGE_FILE_SIZE_MAX, &scratch->file, error) &&
           image_decode(scratch, bytes_view(&scratch->file), file_label(encoded->name), image,
                        error);
}

EncodedImage image_in_file(const char *path)
{
    return (EncodedImage){.name = path, .path = path, .decode = decode_file};
}

bool frame_locate(FrameInfo *frame, Notes *notes, Error *error)
{
    return !frame->locate || frame->locate(frame, notes, error);
}

bool frame_calibration(const FrameInfo *frame, Calibration *calibration, Notes *notes, Error *error)
{
    const FrameCamera *camera = &frame->camera;
    if (camera->read)
        return camera->read(frame, calibration, error);
    if (camera->file)
        return calibration_load(camera->file, calibration, notes, error);
    *calibration = *camera->shared;
    if (camera->stated_in) {
        calibration->depth = (Sensor){camera->stated_in, {camera->depth}, 1};
        calibration->depth_scale = camera->depth_scale;
        calibration->scale_origin = camera->scale_origin;
    }
    return true;
}
