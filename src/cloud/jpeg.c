/* Bands of the image are encoded side by side, and joined at restart markers (ITU-T T.81, B.2). */
#include "cloud/jpeg.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <jpeglib.h>

#include "base/file.h"
#include "base/thread.h"

#define COMMENT "rgbd2ply texture"
/* The comment follows the start marker, the JFIF segment, and its own marker and length. */
enum { QUALITY = 88, COMMENT_AT = 2 + 18 + 4 };
/* Each row of blocks ends in one of eight restart markers in turn, and a band in the last. */
enum { BAND_UNIT = 8 * DCTSIZE, LAST_RESTART = JPEG_RST0 + 7 };
enum { START_OF_FRAME = 0xC0, START_OF_SCAN = 0xDA, FRAME_HEIGHT_AT = 5 };

typedef struct {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    const uint8_t *pixels;
    int width, height;
    unsigned char *data; /* a JPEG file of this band alone */
    unsigned long size;
    bool is_done;
} Band;

static void on_error(j_common_ptr jpeg)
{
    longjmp(((Band *)jpeg->client_data)->escape, 1);
}

static void compress(Band *band)
{
    j_compress_ptr jpeg = &band->jpeg;
    jpeg_create_compress(jpeg);
    jpeg_mem_dest(jpeg, &band->data, &band->size);
    jpeg->image_width = (JDIMENSION)band->width;
    jpeg->image_height = (JDIMENSION)band->height;
    jpeg->input_components = 3;
    jpeg->in_color_space = JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);
    /* With chroma at full size a block lies within one chart, so no colour leaks into the next. */
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg->restart_in_rows = 1;
    jpeg_start_compress(jpeg, TRUE);
    jpeg_write_marker(jpeg, JPEG_COM, (const JOCTET *)COMMENT, strlen(COMMENT));
    for (size_t row = 0; row < jpeg->image_height; row++)
        jpeg_write_scanlines(jpeg,
                             &(JSAMPROW){(JSAMPROW)band->pixels + 3 * row * jpeg->image_width}, 1);
    jpeg_finish_compress(jpeg);
    band->is_done = true;
}

static void compress_band(void *bands, size_t part)
{
    Band *band = (Band *)bands + part;
    band->jpeg.err = jpeg_std_error(&band->errors);
    band->jpeg.client_data = band;
    band->errors.error_exit = on_error;
    if (!setjmp(band->escape))
        compress(band);
    /* After a failure only this tells us where the library's memory has moved. */
    if (!band->is_done && band->jpeg.dest)
        band->jpeg.dest->term_destination(&band->jpeg);
    jpeg_destroy_compress(&band->jpeg);
}

static size_t segment_end(const uint8_t *file, size_t at)
{
    return at + 2 + (size_t)(file[at + 2] << 8 | file[at + 3]);
}

static size_t find_segment(const uint8_t *file, uint8_t marker)
{
    size_t at = 2;
    while (file[at + 1] != marker)
        at = segment_end(file, at);
    return at;
}

/* The first band gives the header. The end marker of each but the last becomes a restart marker. */
static bool append_band(Bytes *file, const Band *band, Error *error)
{
    size_t start =
        file->size ? segment_end(band->data, find_segment(band->data, START_OF_SCAN)) : 0;
    if (!bytes_reserve(file, file->size + band->size - start, error))
        return false;
    if (file->size)
        file->data[file->size - 1] = LAST_RESTART;
    memcpy(file->data + file->size, band->data + start, band->size - start);
    file->size += band->size - start;
    return true;
}

static void state_height(uint8_t *file, int height)
{
    uint8_t *stated = file + find_segment(file, START_OF_FRAME) + FRAME_HEIGHT_AT;
    stated[0] = (uint8_t)(height >> 8);
    stated[1] = (uint8_t)height;
}

bool jpeg_encode(const uint8_t *pixels, int width, int height, Bytes *file, Error *error)
{
    *file = (Bytes){0};
    if (width > JPEG_MAX_DIMENSION || height > JPEG_MAX_DIMENSION)
        return fail(error, "the texture is too large for a JPEG; make its images smaller");
    Band bands[PARALLEL_PARTS_MAX];
    size_t count = 0;
    int rows = roundup(howmany(height, PARALLEL_PARTS_MAX), BAND_UNIT);
    for (int top = 0; top < height; top += rows)
        bands[count++] = (Band){.pixels = pixels + 3 * (size_t)top * (size_t)width,
                                .width = width,
                                .height = MIN(rows, height - top)};
    parallel_run(count, compress_band, bands);
    bool ok = true;
    for (const Band *band = bands; band < bands + count; band++) {
        ok = ok && (band->is_done ? append_band(file, band, error) : fail_memory(error));
        free(band->data);
    }
    if (ok && count > 0)
        state_height(file->data, height);
    return ok;
}

bool jpeg_is_ours(const char *path)
{
    char start[COMMENT_AT + sizeof COMMENT] = "";
    file_peek(path, start, sizeof start);
    return memcmp(start + COMMENT_AT, COMMENT, strlen(COMMENT)) == 0;
}
