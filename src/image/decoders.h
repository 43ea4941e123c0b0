/* The decoders, one for each format, and the helpers that they share. Call them through decode.h.
 */
#pragma once

#include <endian.h>
#include <string.h>

#include "image/image.h"

typedef struct {
    size_t width, height;
    int channels;
    SampleType type;
} ImageShape;

/* Working memory that is kept from one image to the next. One for each thread; empty when zeroed.
 */
typedef struct {
    Bytes work;
    struct libdeflate_decompressor *inflater;
} DecoderScratch;

/* `file` starts with the format's magic bytes. Nothing past its size may be read. */
typedef bool Decoder(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error);

Decoder png_decode, jpeg_decode, pnm_decode, tiff_decode, npy_decode;

/* The two halves of png_decode. The fast one declines whatever is unusual or damaged. */
bool png_decode_fast(DecoderScratch *scratch, const ByteView *file, Image *image);
bool png_decode_general(const ByteView *file, Image *image, Error *error);

/* PNG stores its lengths and counts with the high byte first. */
static inline uint32_t png_word(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return be32toh(word);
}

/* Holds the shape to the limits, and only then allocates. */
bool image_allocate(Image *image, ImageShape shape, Error *error);
/* Notes what the last of 2 or 4 channels holds, and drops it. */
void image_drop_alpha(Image *image);
bool image_fail_several(const Image *image, const char *kind, Error *error);
bool image_fail_damaged(const Image *image, const char *format, const char *cause, Error *error);
