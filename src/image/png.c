/* PNG through libpng's classic API: the simplified one would apply gamma and tRNS to depth. */
#include <png.h>
#include <string.h>

#include "image/decoders.h"

typedef struct {
    const Bytes *file;
    size_t offset;
    Image *image;
    Error *error;
} Source;

static void on_error(png_structp png, png_const_charp message)
{
    Source *source = png_get_error_ptr(png);
    image_fail_damaged(source->image, "PNG", message, source->error);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    /* libpng only warns of a wrong checksum that it meets after the last row. */
    if (strstr(message, "incorrect data check"))
        on_error(png, message);
}

static void read_bytes(png_structp png, png_bytep data, size_t size)
{
    Source *source = png_get_io_ptr(png);
    if (size > source->file->size - source->offset)
        png_error(png, "the file ends early");
    memcpy(data, source->file->data + source->offset, size);
    source->offset += size;
}

static bool read_image(png_structp png, png_infop info, Image *image, Error *error)
{
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours give the better message */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);

    int bits = png_get_bit_depth(png, info), color_type = png_get_color_type(png, info);
    ImageShape shape = {png_get_image_width(png, info), png_get_image_height(png, info),
                        color_type & PNG_COLOR_MASK_COLOR ? 3 : 1,
                        bits == 16 ? SAMPLE_U16 : SAMPLE_U8};
    if (!image_allocate(image, shape, error))
        return false;
    image->stretched = bits < 8;

    png_set_expand(png);
    png_set_strip_alpha(png);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_size = image->pixels.size / shape.height;
    if (png_get_rowbytes(png, info) != row_size)
        png_error(png, "unexpected row length");
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < shape.height; row++)
            png_read_row(png, image->pixels.data + row * row_size, NULL);
    png_read_end(png, NULL);
    return true;
}

static bool read_guarded(png_structp png, png_infop info, Source *source)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, source, read_bytes);
    return read_image(png, info, source->image, source->error);
}

bool png_decode_general(ImageReader *reader, Image *image, Error *error)
{
    Source source = {.file = &reader->file, .image = image, .error = error};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &source, on_error, on_warning);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    bool ok = info ? read_guarded(png, info, &source) : fail_memory(error);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

bool png_decode(ImageReader *reader, Image *image, Error *error)
{
    return png_decode_fast(reader, image) || png_decode_general(reader, image, error);
}

bool image_encode_png(const uint8_t *rgb, int width, int height, Bytes *file, Error *error)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)width,
                     .height = (png_uint_32)height,
                     .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    if (!bytes_reserve(file, size, error))
        return false;
    if (!png_image_write_to_memory(&png, file->data, &size, 0, rgb, 0, NULL))
        return fail_fatally(error, "cannot encode a PNG: %s; free some memory", png.message);
    file->size = size;
    return true;
}
