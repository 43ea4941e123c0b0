/* TIFF in strips or tiles, interleaved or planar. Orientation is applied; values are unchanged. */
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "image/decoders.h"
#include "image/roles.h"
#include "image/samples.h"
#include "image/tiff_library.h"
#include "text/words.h"

/* The largest image may be a single strip. */
#define BLOCK_SIZE_MAX IMAGE_FILE_SIZE_MAX

typedef struct {
    const ByteView *file;
    uint64_t offset;
    size_t end;        /* the furthest offset that has been read */
    char problem[200]; /* libtiff's first error message */
} MemoryFile;

/* A block is a tile, or a strip seen as a tile as wide as the image. */
typedef struct {
    uint32_t block_width, block_height;
    uint16_t samples, bits, planar, orientation;
    bool is_grey, is_negative, is_jpeg, has_alpha;
    StoredType stored; /* bytes, for fewer than 8 bits */
    ImageShape shape;  /* as stored, before applying the orientation */
} Layout;

static tmsize_t read_bytes(thandle_t handle, void *data, tmsize_t size)
{
    MemoryFile *source = handle;
    size_t count = view_read_at(source->file, source->offset, data, (size_t)size);
    source->offset += count;
    if (count)
        source->end = MAX(source->end, source->offset);
    return (tmsize_t)count;
}

static toff_t file_size(thandle_t handle)
{
    return ((MemoryFile *)handle)->file->size;
}

static toff_t seek(thandle_t handle, toff_t offset, int origin)
{
    MemoryFile *source = handle;
    toff_t base = origin == SEEK_CUR ? source->offset : origin == SEEK_END ? file_size(handle) : 0;
    source->offset = base + offset;
    return source->offset;
}

static int close_nothing(thandle_t handle)
{
    (void)handle;
    return 0;
}

/* Before version 4.5, libtiff has only handlers for the whole process. They find the file here. */
static _Thread_local MemoryFile *open_file;

/* Keeps the first message in the file's `problem`, and prints none. */
PRINTF_LIKE(2, 0)
static void on_error(const char *module, const char *format, va_list arguments)
{
    (void)module;
    if (open_file && !*open_file->problem)
        vsnprintf(open_file->problem, sizeof open_file->problem, format, arguments);
}

/* Most warnings concern tags and are harmless, but the JPEG and fax codecs' mean lost pixels. */
static bool tells_of_loss(const char *module, const char *message)
{
    if (strcmp(module, "JPEGLib") == 0)
        return !words_contain(message, "extraneous|Invalid SOS parameters|JFIF revision");
    return starts_with(module, "Fax") || strstr(message, "Improper JPEG strip");
}

PRINTF_LIKE(2, 0)
static void on_warning(const char *module, const char *format, va_list arguments)
{
    char message[sizeof open_file->problem];
    vsnprintf(message, sizeof message, format, arguments);
    if (open_file && !*open_file->problem && tells_of_loss(module ? module : "", message))
        memcpy(open_file->problem, message, sizeof message);
}

static void set_handlers(void)
{
    libtiff.TIFFSetErrorHandler(on_error);
    libtiff.TIFFSetWarningHandler(on_warning);
}

/* Channels to read: grey or RGB, plus alpha if present. Multi-band grey yields at most three. */
static int channels_of(TIFF *tiff, Layout *layout)
{
    uint16_t count = 0, *kinds = NULL;
    int colors = layout->is_grey ? 1 : 3;
    libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    layout->has_alpha = layout->samples == colors + 1 && count == 1 &&
                        (kinds[0] == EXTRASAMPLE_ASSOCALPHA || kinds[0] == EXTRASAMPLE_UNASSALPHA);
    return layout->has_alpha                        ? colors + 1
           : layout->is_grey && layout->samples < 3 ? layout->samples
                                                    : 3;
}

static bool read_type(uint16_t format, Layout *layout)
{
    StoredKind kind = format == SAMPLEFORMAT_IEEEFP ? STORED_FLOAT
                      : format == SAMPLEFORMAT_INT  ? STORED_SIGNED
                                                    : STORED_UNSIGNED;
    layout->stored = (StoredType){.kind = kind, .size = (layout->bits + 7U) / 8};
    if (layout->bits == 1 || layout->bits == 2 || layout->bits == 4)
        return format == SAMPLEFORMAT_UINT && layout->samples == 1;
    return (kind != STORED_UNSIGNED || format == SAMPLEFORMAT_UINT) && layout->bits % 8 == 0 &&
           stored_is_known(layout->stored);
}

static bool read_layout(TIFF *tiff, Layout *layout)
{
    uint32_t width = 0, height = 0;
    uint16_t format = 0, photometric = PHOTOMETRIC_MINISBLACK, compression = 0;
    libtiff.TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    libtiff.TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    libtiff.TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &compression);
    libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &layout->samples);
    libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &layout->bits);
    libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &layout->planar);
    libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &layout->orientation);
    layout->is_jpeg = compression == COMPRESSION_JPEG;
    if (photometric == PHOTOMETRIC_YCBCR && layout->is_jpeg &&
        libtiff.TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        photometric = PHOTOMETRIC_RGB;

    layout->block_width = width;
    libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &layout->block_height);
    if (libtiff.TIFFIsTiled(tiff)) {
        libtiff.TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &layout->block_width);
        libtiff.TIFFGetField(tiff, TIFFTAG_TILELENGTH, &layout->block_height);
    }
    if (!read_type(format, layout))
        return false;
    layout->is_negative = photometric == PHOTOMETRIC_MINISWHITE;
    layout->is_grey = photometric == PHOTOMETRIC_MINISBLACK || layout->is_negative;
    layout->shape =
        (ImageShape){width, height, channels_of(tiff, layout), samples_type_for(layout->stored)};
    return layout->samples >= layout->shape.channels &&
           (photometric == PHOTOMETRIC_RGB || layout->is_grey) && layout->block_width > 0 &&
           layout->block_height > 0;
}

/* From orientation 5 on, the stored rows are the picture's columns. */
static bool is_transposed(const Layout *layout)
{
    return layout->orientation >= ORIENTATION_LEFTTOP;
}

/* The row-major index, in the upright image, of the pixel stored at (x, y). */
static size_t pixel_at(const Layout *layout, size_t x, size_t y, const Image *image)
{
    size_t width = (size_t)image->width, height = (size_t)image->height;
    size_t column = is_transposed(layout) ? y : x, row = is_transposed(layout) ? x : y;
    int corner = (layout->orientation - 1) % 4; /* of the first pixel, clockwise from top left */
    return (corner >= 2 ? height - 1 - row : row) * width +
           (corner == 1 || corner == 2 ? width - 1 - column : column);
}

/* How far apart the samples of a stored row lie in the upright image. */
static ptrdiff_t step_along_row(const Layout *layout, const Image *image)
{
    return (ptrdiff_t)(pixel_at(layout, 1, 0, image) - pixel_at(layout, 0, 0, image)) *
           image->channels;
}

static void unpack_bits(StoredRun run, unsigned bits, Image *image, size_t index, ptrdiff_t step)
{
    for (size_t i = 0; i < run.count; i++, index += (size_t)step)
        image->pixels.data[index] = packed_sample(run.first, i, bits);
}

/* Copies one channel of the block whose corner is (x, y). False if the block is short. */
static bool copy_channel(const Bytes *block, const Layout *layout, const size_t corner[2],
                         size_t channel, Image *image)
{
    bool planar = layout->planar == PLANARCONFIG_SEPARATE;
    size_t x = corner[0], y = corner[1], samples = planar ? 1 : layout->samples;
    size_t row_size = (layout->block_width * samples * layout->bits + 7) / 8;
    size_t item = layout->stored.size;
    StoredRun run = {layout->stored, NULL, samples * item,
                     MIN(layout->shape.width - x, layout->block_width)};
    ptrdiff_t step = step_along_row(layout, image);
    for (size_t row = 0; row < layout->block_height && y + row < layout->shape.height; row++) {
        if ((row + 1) * row_size > block->size)
            return false;
        run.first = block->data + row * row_size + (planar ? 0 : channel * item);
        size_t to = pixel_at(layout, x, y + row, image) * (size_t)image->channels + channel;
        if (layout->bits < 8)
            unpack_bits(run, layout->bits, image, to, step);
        else
            samples_convert(run, image, to, step);
    }
    return true;
}

static bool read_block(TIFF *tiff, const size_t corner[2], uint16_t plane, Bytes *block)
{
    uint32_t x = (uint32_t)corner[0], y = (uint32_t)corner[1];
    tmsize_t size = libtiff.TIFFIsTiled(tiff)
                        ? libtiff.TIFFReadTile(tiff, block->data, x, y, 0, plane)
                        : libtiff.TIFFReadEncodedStrip(
                              tiff, libtiff.TIFFComputeStrip(tiff, y, plane), block->data, -1);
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

/* libtiff extends a single uncompressed strip that is too short, even into the tags after it. */
static bool strip_covers_tags(TIFF *tiff)
{
    uint64_t start = libtiff.TIFFGetStrileOffset(tiff, 0),
             tags = libtiff.TIFFCurrentDirOffset(tiff);
    uint16_t compression = 0;
    libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &compression);
    return compression == COMPRESSION_NONE && !libtiff.TIFFIsTiled(tiff) && start < tags &&
           tags - start < libtiff.TIFFStripSize64(tiff);
}

/* Thumbnails and transparency masks do not count as pages. Moves `tiff` off the first page. */
static bool has_more_pages(TIFF *tiff, size_t first_width)
{
    enum { DIRECTORIES_MAX = 64 }; /* bounds the search; a full pyramid needs only 15 */
    uint32_t slices = 1;
    libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_IMAGEDEPTH, &slices);
    for (int i = 0; slices == 1 && i < DIRECTORIES_MAX; i++) {
        uint32_t kind = 0, width = 0;
        if (libtiff.TIFFLastDirectory(tiff))
            return false;
        if (!libtiff.TIFFReadDirectory(tiff))
            break;
        libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_SUBFILETYPE, &kind);
        libtiff.TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
        slices += width >= first_width && !(kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
    }
    return slices > 1;
}

static void describe_samples(const Layout *layout, Image *image)
{
    samples_finish(layout->stored, image);
    if (layout->bits < 8) {
        image->is_low_bit_depth = true;
        image->white = (1U << layout->bits) - 1;
    }
    image->is_negative = layout->is_negative && !image->has_no_white;
    image->has_lossy_color = layout->is_jpeg;
    image->has_unlabelled_bands = layout->is_grey && image->channels == 3;
}

static bool read_image(TIFF *tiff, MemoryFile *source, Bytes *block, Image *image, Error *error)
{
    Layout layout = {0};
    if (!read_layout(tiff, &layout))
        return fail(error,
                    "%s: an unsupported kind of TIFF; save it as grey or RGB, with integers or "
                    "floats of 8, 16, 32 or 64 bits",
                    image->label);
    ImageShape shape = layout.shape;
    if (is_transposed(&layout))
        shape = (ImageShape){shape.height, shape.width, shape.channels, shape.type};
    if (!image_allocate(image, shape, error))
        return false;
    uint64_t block_size =
        libtiff.TIFFIsTiled(tiff) ? libtiff.TIFFTileSize64(tiff) : libtiff.TIFFStripSize64(tiff);
    if (block_size == 0 || block_size > BLOCK_SIZE_MAX)
        return image_fail_damaged(image, "TIFF", "a bad strip or tile size", error);
    if (!bytes_reserve(block, block_size, error))
        return false;
    *source->problem = '\0'; /* forget tag errors that libtiff recovered from */
    if (strip_covers_tags(tiff) || !read_blocks(tiff, &layout, block, image) || *source->problem)
        return image_fail_damaged(image, "TIFF", *source->problem ? source->problem : "short data",
                                  error);
    uint32_t kind = 0;
    libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_SUBFILETYPE, &kind);
    if (kind & FILETYPE_REDUCEDIMAGE)
        image->warning =
            "the TIFF calls this image a reduced copy; the full one may lie elsewhere in it";
    if (has_more_pages(tiff, layout.shape.width))
        return image_fail_multiple(image, "this TIFF with more than one page", error);
    image->encoded_size = source->end;
    if (layout.has_alpha && !image_drop_alpha(image, error))
        return false;
    /* Two bands that are not grey and alpha must be equal, or we could not tell which is meant. */
    if (image->channels == 2 && !image_reduce_equal_bands(image))
        return fail(error, "%s: a TIFF with two different bands; save the one you mean alone",
                    image->label);
    describe_samples(&layout, image);
    return true;
}

/* Where it can, libtiff is stopped from allocating what a damaged tag claims. */
static TIFF *open_tiff(MemoryFile *source)
{
#if TIFF_HAS_OPEN_OPTIONS
    TIFFOpenOptions *options = libtiff.TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    libtiff.TIFFOpenOptionsSetMaxSingleMemAlloc(options, BLOCK_SIZE_MAX);
    TIFF *tiff = libtiff.TIFFClientOpenExt("image", "rm", source, read_bytes, read_bytes, seek,
                                           close_nothing, file_size, NULL, NULL, options);
    libtiff.TIFFOpenOptionsFree(options);
    return tiff;
#else
    return libtiff.TIFFClientOpen("image", "rm", source, read_bytes, read_bytes, seek,
                                  close_nothing, file_size, NULL, NULL);
#endif
}

bool tiff_decode(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!library_load(&libtiff.library, image->label, error))
        return false;
    pthread_once(&once, set_handlers);
    MemoryFile source = {.file = file};
    open_file = &source;
    TIFF *tiff = open_tiff(&source);
    bool ok = tiff ? read_image(tiff, &source, &scratch->work, image, error)
                   : image_fail_damaged(image, "TIFF", source.problem, error);
    if (tiff)
        libtiff.TIFFClose(tiff);
    open_file = NULL;
    return ok;
}
