/* Checks that a decoded image can play its part in a frame, and shapes it for the kernels. */
#pragma once

#include "image/image.h"

/* True for one channel of 16 bits or floats. */
bool image_looks_like_depth(const Image *image);

/* Leaves one channel of SAMPLE_U16 or SAMPLE_F32, with the stored values. */
bool image_as_depth(Image *image, bool allow_8_bits, Error *error);
/* Leaves three channels of SAMPLE_U8 or SAMPLE_U16, at full range. */
bool image_as_color(Image *image, Error *error);
/* Leaves one channel of SAMPLE_U16: a palette's index, or the largest of a pixel's samples. */
bool image_as_mask(Image *image, unsigned least_kept, Error *error);

/*
 * libfreenect and NYU write 16-bit PGMs with the low byte first, against the format. Both of these
 * take a depth image, mend a PGM that is such, and are then true.
 */
bool image_fix_disparity_order(Image *image, bool swap_if_both_fit);
bool image_fix_byte_order(Image *image);

/* Swaps left and right. */
void image_mirror(Image *image);
