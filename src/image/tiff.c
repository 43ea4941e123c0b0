/* TIFF in strips or tiles, interleaved or planar, with its samples as stored. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <tiffio.h>

#include "image/decoders.h"

#define BLOCK_SIZE_MAX (500 * MEBIBYTE)

typedef struct {
    const Bytes *file;
    uint64_t offset;
    char problem[200];
} Source;

/* A block is a tile, or a strip seen as a tile as wide as the image. */
typedef struct {
    uint32_t block_width, block_height;
    uint16_t samples, bits, planar;
    ImageShape shape;
} Layout;

static tmsize_t read_bytes(thandle_t handle, void *data, tmsize_t size)
{
    Source *source = handle;
    if (source->offset >= source->file->size)
        return 0;
    size_t left = source->file->size - source->offset;
    size_t count = (size_t)size < left ? (size_t)size : left;
    memcpy(data, source->file->data + source->offset, count);
    source->offset += count;
    return (tmsize_t)count;
}

static toff_t file_size(thandle_t handle)
{
    return ((Source *)handle)->file->size;
}

static toff_t seek(thandle_t handle, toff_t offset, int origin)
{
    Source *source = handle;
    toff_t base = origin == SEEK_CUR ? source->offset : origin == SEEK_END ? file_size(handle) : 0;
    return source->offset = base + offset;
}

static int close_nothing(thandle_t handle)
{
    (void)handle;
    return 0;
}

/* Keeps the first message in `problem`, if there is such a place, and prints none. */
PRINTF_LIKE(4, 0)
static int on_message(TIFF *tiff, void *problem, const char *module, const char *format,
                      va_list arguments)
{
    (void)tiff, (void)module;
    if (problem && !*(char *)problem)
        vsnprintf(problem, sizeof((Source *)0)->problem, format, arguments);
    return 1;
}

static bool read_layout(TIFF *tiff, Layout *layout)
{
    uint32_t width = 0, height = 0;
    uint16_t format = 0, photometric = PHOTOMETRIC_MINISBLACK, compression = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &compression);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &layout->samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &layout->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &layout->planar);
    if (photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG &&
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        photometric = PHOTOMETRIC_RGB;

    layout->block_width = width;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &layout->block_height);
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &layout->block_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &layout->block_height);
    }
    bool floats = format == SAMPLEFORMAT_IEEEFP && (layout->bits == 32 || layout->bits == 64);
    bool integers = format == SAMPLEFORMAT_UINT && (layout->bits == 8 || layout->bits == 16);
    layout->shape = (ImageShape){width, height, photometric == PHOTOMETRIC_RGB ? 3 : 1,
                                 floats ? SAMPLE_F32 : (SampleType)(layout->bits / 8)};
    return (floats || integers) && layout->samples >= layout->shape.channels &&
           (photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_MINISBLACK) &&
           layout->block_width > 0 && layout->block_height > 0;
}

/* Copies one channel of the block whose corner is (x, y). False if the block is short. */
static bool copy_channel(const Bytes *block, const Layout *layout, const size_t corner[2],
                         size_t channel, Image *image)
{
    bool planar = layout->planar == PLANARCONFIG_SEPARATE;
    size_t item = layout->bits / 8U, step = planar ? item : item * layout->samples;
    size_t x = corner[0], y = corner[1], width = layout->shape.width;
    for (size_t row = 0; row < layout->block_height && y + row < layout->shape.height; row++) {
        if ((row + 1) * layout->block_width * step > block->size)
            return false;
        const uint8_t *from =
            block->data + row * layout->block_width * step + (planar ? 0 : channel * item);
        for (size_t i = 0; i < layout->block_width && x + i < width; i++, from += step) {
            size_t to = ((y + row) * width + x + i) * (size_t)image->channels + channel;
            if (item == sizeof(double))
                ((float *)image->pixels.data)[to] = (float)*(const double *)from;
            else
                memcpy(image->pixels.data + to * item, from, item);
        }
    }
    return true;
}

static bool read_block(TIFF *tiff, const size_t corner[2], uint16_t plane, Bytes *block)
{
    uint32_t x = (uint32_t)corner[0], y = (uint32_t)corner[1];
    tmsize_t size = TIFFIsTiled(tiff) ? TIFFReadTile(tiff, block->data, x, y, 0, plane)
                                      : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane),
                                                             block->data, -1);
    block->size = size > 0 ? (size_t)size : 0;
    return size > 0;
}

static bool read_blocks(TIFF *tiff, const Layout *layout, Bytes *block, Image *image)
{
    size_t at[2];
    for (at[1] = 0; at[1] < layout->shape.height; at[1] += layout->block_height) {
        for (at[0] = 0; at[0] < layout->shape.width; at[0] += layout->block_width) {
            for (uint16_t channel = 0; channel < (uint16_t)image->channels; channel++) {
                bool new_block = channel == 0 || layout->planar == PLANARCONFIG_SEPARATE;
                if ((new_block && !read_block(tiff, at, channel, block)) ||
                    !copy_channel(block, layout, at, channel, image))
                    return false;
            }
        }
    }
    return true;
}

static bool read_image(TIFF *tiff, const Source *source, Bytes *block, Image *image, Error *error)
{
    Layout layout = {0};
    if (!read_layout(tiff, &layout))
        return fail(error,
                    "%s: an unsupported kind of TIFF; save it as grey or RGB, with unsigned 8-bit "
                    "or 16-bit samples or floats",
                    image->label);
    if (!image_allocate(image, layout.shape, error))
        return false;
    uint64_t block_size = TIFFIsTiled(tiff) ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff);
    if (block_size == 0 || block_size > BLOCK_SIZE_MAX)
        return image_fail_damaged(image, "TIFF", "a bad strip or tile size", error);
    if (!bytes_reserve(block, block_size, error))
        return false;
    return read_blocks(tiff, &layout, block, image) ||
           image_fail_damaged(image, "TIFF", *source->problem ? source->problem : "short data",
                              error);
}

bool tiff_decode(ImageReader *reader, Image *image, Error *error)
{
    Source source = {.file = &reader->file};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return fail_memory(error);
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, source.problem);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, NULL);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, BLOCK_SIZE_MAX);
    TIFF *tiff = TIFFClientOpenExt("image", "rm", &source, read_bytes, read_bytes, seek,
                                   close_nothing, file_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (!tiff)
        return image_fail_damaged(image, "TIFF", source.problem, error);
    bool ok = read_image(tiff, &source, &reader->work, image, error);
    TIFFClose(tiff);
    return ok;
}
