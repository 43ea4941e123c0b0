#include "cloud/jpeg.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include "base/file.h"

#define COMMENT "rgbd2ply texture"
/* The comment follows the start marker, the JFIF segment, and its own marker and length. */
enum { QUALITY = 88, COMMENT_AT = 2 + 18 + 4 };

typedef struct {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    unsigned char *data;
    unsigned long size;
} JpegWriter;

static void on_error(j_common_ptr jpeg)
{
    longjmp(((JpegWriter *)jpeg->client_data)->escape, 1);
}

static void compress(JpegWriter *writer, const uint8_t *pixels, int width, int height)
{
    j_compress_ptr jpeg = &writer->jpeg;
    jpeg_create_compress(jpeg);
    jpeg_mem_dest(jpeg, &writer->data, &writer->size);
    jpeg->image_width = (JDIMENSION)width;
    jpeg->image_height = (JDIMENSION)height;
    jpeg->input_components = 3;
    jpeg->in_color_space = JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);
    /* With chroma at full size a block lies within one chart, so no colour leaks into the next. */
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    jpeg_write_marker(jpeg, JPEG_COM, (const JOCTET *)COMMENT, strlen(COMMENT));
    for (size_t row = 0; row < (size_t)height; row++)
        jpeg_write_scanlines(jpeg, &(JSAMPROW){(JSAMPROW)pixels + 3 * row * (size_t)width}, 1);
    jpeg_finish_compress(jpeg);
}

static bool compress_guarded(JpegWriter *writer, const uint8_t *pixels, int width, int height)
{
    if (setjmp(writer->escape))
        return false;
    compress(writer, pixels, width, height);
    return true;
}

bool jpeg_encode(const uint8_t *pixels, int width, int height, Bytes *file, Error *error)
{
    JpegWriter writer = {0};
    writer.jpeg.err = jpeg_std_error(&writer.errors);
    writer.jpeg.client_data = &writer;
    writer.errors.error_exit = on_error;
    if (width > JPEG_MAX_DIMENSION || height > JPEG_MAX_DIMENSION)
        return fail(error, "the texture is too large for a JPEG; make its images smaller");
    bool is_done = compress_guarded(&writer, pixels, width, height);
    /* After a failure only this tells us where the library's memory has moved. */
    if (!is_done && writer.jpeg.dest)
        writer.jpeg.dest->term_destination(&writer.jpeg);
    jpeg_destroy_compress(&writer.jpeg);
    *file = (Bytes){.data = writer.data, .size = writer.size, .capacity = writer.size};
    return is_done || fail_memory(error);
}

bool jpeg_is_ours(const char *path)
{
    char start[COMMENT_AT + sizeof COMMENT] = "";
    file_peek(path, start, sizeof start);
    return memcmp(start + COMMENT_AT, COMMENT, strlen(COMMENT)) == 0;
}
