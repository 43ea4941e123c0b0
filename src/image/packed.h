/* Depth whose two or three bytes are packed into a picture's channels, as simulators save it. */
#pragma once

#include "image/encoding.h"
#include "image/image.h"

/* The channels that hold the bytes, from the low one up: 0 is red, 1 green and 2 blue. */
typedef struct {
    int bytes, channels[3];
} PackedLayout;

/* `encoding` must be a packed one. */
PackedLayout packed_layout(DepthEncoding encoding);

/* The value with all bits set, which is the far plane and so no reading. */
static inline unsigned packed_far_value(PackedLayout layout)
{
    return (1U << 8 * layout.bytes) - 1;
}

/* What a sample of a picture's pixels shows of its channels. Black and white are left out. */
typedef struct {
    size_t readings;
    double activity[3]; /* the sum of the changes between neighbours, each taken modulo 256 */
    int levels[3];      /* how many different bytes the channel holds */
    int greatest[3];
    bool has_16_bit_far; /* in some pixels two channels are 255, and the third is 0 */
} ChannelSurvey;

/* Why the image's channels cannot be this many bytes of a number, or NULL. */
const char *packed_obstacle(const Image *image, int bytes);
/* The image must have no obstacle. */
ChannelSurvey packed_survey(const Image *image);
/* Converts to one SAMPLE_F32 channel of whole numbers, with the far value as 0. */
bool packed_unpack(Image *image, PackedLayout layout, Bytes *work, Error *error);
