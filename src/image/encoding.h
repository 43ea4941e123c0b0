/* How a depth image's values stand for depth, and the names that --depth-encoding has for that. */
#pragma once

#include "image/image.h"

/* A packed encoding is named by its channels, from the low byte to the high, and by its bits. */
#define ENCODING_NAMES                                                                             \
    "linear|sun|kinect-sdk|disparity|nyu|inverse|rgb24|bgr24|rg16|gr16|gb16|bg16|opengl"

/* In the order of the names. */
typedef enum {
    ENCODING_UNSTATED,
    ENCODING_LINEAR,
    ENCODING_SUN,
    ENCODING_KINECT_SDK,
    ENCODING_DISPARITY,
    ENCODING_NYU,
    ENCODING_INVERSE,
    ENCODING_RGB24,
    ENCODING_BGR24,
    ENCODING_RG16,
    ENCODING_GR16,
    ENCODING_GB16,
    ENCODING_BG16,
    ENCODING_OPENGL
} DepthEncoding;

/* The depths in metres that the least and the greatest stored value stand for. Zero if unstated. */
typedef struct {
    double near, far;
} ClipPlanes;

typedef struct {
    char text[64];
} EncodingName;

static inline bool encoding_is_disparity(DepthEncoding encoding)
{
    return encoding == ENCODING_DISPARITY || encoding == ENCODING_NYU;
}

static inline bool encoding_is_packed(DepthEncoding encoding)
{
    return encoding >= ENCODING_RGB24 && encoding <= ENCODING_BG16;
}

static inline bool encoding_takes_planes(DepthEncoding encoding)
{
    return encoding_is_packed(encoding) || encoding == ENCODING_OPENGL;
}

/* As the option spells it, with the planes if they are stated. */
EncodingName encoding_name(DepthEncoding encoding, ClipPlanes planes);

/* What an OpenGL depth buffer holds at its far plane: 1 in floats, else all of its bits set. */
double z_buffer_far_value(const Image *depth);
