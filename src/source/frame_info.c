#include "source/frame_info.h"

#include "base/file.h"
#include "camera/load.h"
#include "image/image.h"

static bool read_file(const void *path, Bytes *bytes, Error *error)
{
    return file_read(path, IMAGE_FILE_SIZE_MAX, bytes, error);
}

EncodedImage image_in_file(const char *path)
{
    return (EncodedImage){.name = path, .path = path, .read = read_file, .location = path};
}

bool frame_calibration(const FrameCamera *camera, Calibration *calibration, Notes *notes,
                       Error *error)
{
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
