/* One decoder per format, and their shared helpers. Call them through decode.h. */
#pragma once

#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include "image/image.h"

typedef struct {
    size_t width, height;
    int channels;
    SampleType type;
} ImageShape;

/* Working memory reused between images. One per thread; empty when zeroed. */
typedef struct {
    Bytes file; /* a buffer for the caller to read the encoded file into */
    Bytes work;
    struct libdeflate_decompressor *inflater;
} DecoderScratch;

/*
 * `file` starts with the format's magic bytes, and nothing past its size may be read. A decoder
 * sets image->encoded_size.
 */
typedef bool Decoder(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error);

Decoder png_decode, jpeg_decode, pnm_decode, tiff_decode, npy_decode, exr_decode, bmp_decode,
    webp_decode, pfm_decode, npz_decode, csv_decode;

/* A table has no magic bytes. This is true for text that starts with mostly numbers. */
bool csv_is_table(ByteView file);

/* png_decode tries the fast path first, which returns false for unusual or damaged files. */
bool png_decode_fast(DecoderScratch *scratch, const ByteView *file, Image *image);
bool png_decode_general(const ByteView *file, Image *image, Error *error);

/* As pread, for the libraries' read callbacks. Returns how many bytes it copied. */
static inline size_t view_read_at(const ByteView *file, uint64_t offset, void *data, size_t size)
{
    size_t count = offset < file->size ? MIN(size, file->size - offset) : 0;
    if (count)
        memcpy(data, file->data + offset, count);
    return count;
}

/* PNG stores its lengths and counts with the high byte first. */
static inline uint32_t png_read_u32(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return be32toh(word);
}

/* One sample from a row of 1, 2 or 4-bit samples, packed with the highest bits first. */
static inline uint8_t packed_sample(const uint8_t *row, size_t index, unsigned bits)
{
    return (uint8_t)(row[index * bits / 8] << index * bits % 8) >> (8 - bits);
}

static inline bool image_size_is_allowed(size_t width, size_t height)
{
    return width <= IMAGE_SIDE_MAX && height <= IMAGE_SIDE_MAX &&
           width * height <= IMAGE_PIXELS_MAX;
}

/* Fails if the shape has no pixels, or is beyond the size limits. */
bool image_check_shape(const Image *image, ImageShape shape, Error *error);
/* Checks the shape, then allocates the pixels. */
bool image_allocate(Image *image, ImageShape shape, Error *error);
/* Allocates another shape, and returns the old pixels, which are copied to `work`; or NULL. */
const void *image_reallocate(Image *image, ImageShape shape, Bytes *work, Error *error);
/* From 1 to 256 colours of three bytes each. */
void image_set_palette(Image *image, const void *colors, int count);
/* Reverses the bytes of each sample. */
void image_swap_bytes(Image *image);
/* Moves the last of 2 or 4 channels to image->opacity, and records what it held in image->alpha. */
bool image_drop_alpha(Image *image, Error *error);
bool image_fail_multiple(const Image *image, const char *kind, Error *error);
bool image_fail_damaged(const Image *image, const char *format, const char *cause, Error *error);
