/* What image.c and the decoders share. Each decoder reads reader->file into `image`. */
#pragma once

#include "image/image.h"

typedef struct {
    size_t width, height;
    int channels;
    SampleType type;
} ImageShape;

bool png_decode(ImageReader *reader, Image *image, Error *error);
bool jpeg_decode(ImageReader *reader, Image *image, Error *error);
bool pnm_decode(ImageReader *reader, Image *image, Error *error);
bool tiff_decode(ImageReader *reader, Image *image, Error *error);
bool npy_decode(ImageReader *reader, Image *image, Error *error);

/* The two halves of png_decode. The fast one declines whatever is unusual or damaged. */
bool png_decode_fast(ImageReader *reader, Image *image);
bool png_decode_general(ImageReader *reader, Image *image, Error *error);

/* PNG stores its lengths and counts with the high byte first. */
static inline uint32_t png_word(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* Holds the shape to the limits, and only then allocates. */
bool image_allocate(Image *image, ImageShape shape, Error *error);
/* Notes what the last of 2 or 4 channels holds, and drops it. */
void image_drop_alpha(Image *image);
bool image_fail_several(const Image *image, const char *kind, Error *error);
bool image_fail_damaged(const Image *image, const char *format, const char *cause, Error *error);
