/*
 * Cameras save 8, 10 or 12 bits of colour in the low end of 16, and arrays of floats run to 1 or to
 * 255. Their files do not say which.
 */
#pragma once

#include "recording/frame_info.h"

/* Caches the white of the last series of images that was sampled. Empty when zeroed. */
typedef struct {
    uint64_t series;
    unsigned white;
} SeriesWhite;

/*
 * Lowers a decoded image's white to that of the bits in use. A dark image would pass for one of
 * fewer bits, so a few others of its series are read too.
 */
bool color_bits_settle(Image *image, const EncodedImage *encoded, SeriesWhite *last,
                       DecoderScratch *scratch, Error *error);
