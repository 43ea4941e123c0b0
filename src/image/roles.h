/* Checks that an image can serve as depth or colour, and converts it for the kernels. */
#pragma once

#include "image/image.h"

/* Resizing lifts colour of floats a little beyond black and white, and that much is clamped. */
#define FLOAT_COLOR_OVERSHOOT 0.1F

/* A bright 16-bit picture's mean is beyond a Kinect's range in millimetres. */
enum { BRIGHT_MEAN_MIN = 10000 };

/* True for one channel of more than 8 bits, or for three that repeat depth. */
bool image_looks_like_depth(const Image *image);
bool image_has_equal_channels(const Image *image);
/*
 * Tells depth in three equal channels from a grey picture: by its label or that label's folder, or
 * else by being smooth and dark. image_decode keeps the answer in `repeats_depth`.
 */
bool image_seems_to_repeat_depth(const Image *image);
/* Of 16-bit samples other than 0 and 65535, which mean no reading. NaN if there are none. */
double image_mean_reading(const Image *image);

/*
 * For a depth-like image: the fraction of readings within 2% of the one `step` pixels further on.
 * It is near 1 for depth, and far lower for an infrared picture.
 */
double image_smoothness(const Image *image, size_t step);

/* Keeps one of several equal bands, as renderers write. False, changing nothing, if they differ. */
bool image_reduce_equal_bands(Image *image);
/* Widens the first width x height integer samples to one channel of SAMPLE_U16, unscaled. */
bool image_widen_to_16_bits(Image *image, Error *error);

/*
 * Converts to one channel of SAMPLE_U16 or SAMPLE_F32, without scaling the values. What seems to be
 * a grey picture passes only if the user has stated a unit.
 */
bool image_as_depth(Image *image, bool has_unit, Error *error);
/* Converts to three channels of SAMPLE_U8 or SAMPLE_U16, scaled to the full range. */
bool image_as_color(Image *image, Error *error);
/* Turns colour by a quarter as its EXIF orientation, from 5 to 8, says. It borrows `work`. */
bool image_apply_orientation(Image *image, Bytes *work, Error *error);

/*
 * libfreenect and NYU write 16-bit PGMs with the low byte first, against the format's rule, and
 * bare pixels state no order. The first function is true for such images. The other two swap the
 * bytes of one that was read in the wrong order; the last returns true if it did.
 */
bool image_order_is_open(const Image *image);
void image_fix_disparity_order(Image *image, bool swap_if_both_fit);
bool image_fix_byte_order(Image *image);

/* Swaps left and right. */
void image_mirror(Image *image);
