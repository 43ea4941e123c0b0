#include "recording/frame_info.h"

#include <libdeflate.h>

#include "base/file.h"
#include "base/path.h"
#include "camera/load.h"
#include "match/entries.h"

bool image_from_bytes(const EncodedImage *encoded, DecoderScratch *scratch, Image *image,
                      Error *error)
{
    if (!image_decode_file(scratch, bytes_view(&scratch->file), file_label(encoded->name), image,
                           error))
        return false;
    image->checksum = libdeflate_crc32(0, scratch->file.data, scratch->file.size);
    return true;
}

static bool decode_file(const EncodedImage *encoded, DecoderScratch *scratch, Image *image,
                        Error *error)
{
    return file_read(encoded->path, IMAGE_FILE_SIZE_MAX, &scratch->file, error) &&
           image_from_bytes(encoded, scratch, image, error);
}

bool image_is_whole_file(const EncodedImage *image)
{
    return image->name && image->decode == decode_file;
}

/* A pipe has no checksum, because reading it would leave nothing for the decoder. */
static bool read_file_checksum(const EncodedImage *encoded, uint32_t *checksum)
{
    Bytes file = {0};
    bool is_read = !path_is_stdio(encoded->path) && path_is_file(encoded->path) &&
                   file_read(encoded->path, IMAGE_FILE_SIZE_MAX, &file, &(Error){0});
    *checksum = is_read ? libdeflate_crc32(0, file.data, file.size) : 0;
    bytes_free(&file);
    return is_read;
}

/* An image from a pipe, or in a folder that cannot be listed, has no series. */
static bool sample_folder(const EncodedImage *encoded, SeriesSample *sample, Error *error)
{
    if (path_is_stdio(encoded->path) || !path_is_file(encoded->path))
        return true;
    Entries alike = {0};
    bool ok = entries_read_folder(&alike, path_folder(encoded->path).text, &sample->names, error);
    entries_keep_series(&alike, encoded->path);
    for (size_t i = 0; i < alike.count; i++)
        if (series_sample_wants(sample, i, alike.count) && path_is_file(alike.items[i].path))
            sample->images[sample->count++] = image_in_file(alike.items[i].path);
    entries_free(&alike);
    return ok || error->kind == ERROR_INPUT;
}

EncodedImage image_in_file(const char *path)
{
    return (EncodedImage){.name = path,
                          .path = path,
                          .decode = decode_file,
                          .read_checksum = read_file_checksum,
                          .sample_series = sample_folder};
}

static bool is_read_once(const char *path)
{
    return path && (path_is_stdio(path) || (path_exists(path) && !path_is_file(path)));
}

bool frame_is_read_once(const FrameInfo *frame)
{
    return is_read_once(frame->depth.path) || is_read_once(frame->color.path) ||
           is_read_once(frame->mask.path) || is_read_once(frame->labels.path);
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
        calibration->depth =
            (Sensor){.source = camera->stated_in, .modes = {camera->depth}, .count = 1};
        calibration->depth_scale = camera->depth_scale;
        calibration->scale_origin = camera->scale_origin;
    }
    return true;
}
