#include "image/png_filters.h"

#include <string.h>

enum { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

/* Each pixel depends on the one before, so the vectors run across a pixel's bytes. */
typedef uint8_t Bytes8 __attribute__((vector_size(8)));
typedef int16_t Shorts8 __attribute__((vector_size(16)));

#define INLINE static inline __attribute__((always_inline))

INLINE Shorts8 load(const uint8_t *pixel)
{
    Bytes8 bytes;
    memcpy(&bytes, pixel, sizeof bytes);
    return __builtin_convertvector(bytes, Shorts8);
}

INLINE void store(uint8_t *pixel, Shorts8 value, size_t pixel_size)
{
    Bytes8 bytes = __builtin_convertvector(value, Bytes8);
    memcpy(pixel, &bytes, pixel_size);
}

/* Compilers turn these two loops into one instruction each. */
INLINE Shorts8 larger(Shorts8 a, Shorts8 b)
{
    Shorts8 result;
    for (int i = 0; i < 8; i++)
        result[i] = a[i] > b[i] ? a[i] : b[i];
    return result;
}

INLINE Shorts8 smaller(Shorts8 a, Shorts8 b)
{
    Shorts8 result;
    for (int i = 0; i < 8; i++)
        result[i] = a[i] < b[i] ? a[i] : b[i];
    return result;
}

/* Whichever of the three lies nearest to left + up - corner; the earlier one wins a tie. */
INLINE Shorts8 paeth(Shorts8 left, Shorts8 up, Shorts8 corner)
{
    Shorts8 to_left = larger(up - corner, corner - up);
    Shorts8 to_up = larger(left - corner, corner - left);
    Shorts8 level = corner + corner - up;
    Shorts8 to_corner = larger(left - level, level - left);
    Shorts8 not_left = to_left > smaller(to_up, to_corner);
    Shorts8 other = up ^ ((to_up > to_corner) & (up ^ corner));
    return (not_left & other) | (~not_left & left);
}

INLINE bool unfilter_row(const uint8_t *restrict in, const uint8_t *restrict above,
                         uint8_t *restrict out, size_t size, size_t pixel_size)
{
    Shorts8 left = {0}, corner = {0};
    switch (*in++) {
    case FILTER_NONE:
        memcpy(out, in, size);
        return true;
    case FILTER_UP:
        for (size_t i = 0; i < size; i++)
            out[i] = (uint8_t)(in[i] + above[i]);
        return true;
    case FILTER_SUB:
        for (size_t i = 0; i < size; i += pixel_size) {
            left += load(in + i);
            left &= 0xFF;
            store(out + i, left, pixel_size);
        }
        return true;
    case FILTER_AVERAGE:
        for (size_t i = 0; i < size; i += pixel_size) {
            left = (load(in + i) + ((left + load(above + i)) >> 1)) & 0xFF;
            store(out + i, left, pixel_size);
        }
        return true;
    case FILTER_PAETH:
        for (size_t i = 0; i < size; i += pixel_size) {
            Shorts8 up = load(above + i);
            left = (load(in + i) + paeth(left, up, corner)) & 0xFF;
            corner = up;
            store(out + i, left, pixel_size);
        }
        return true;
    default:
        return false;
    }
}

bool png_unfilter(uint8_t *filtered, Image *image)
{
    static const uint8_t zeros[3 * IMAGE_SIDE_MAX + PNG_FILTERS_SLACK];
    size_t row_size = image->pixels.size / (size_t)image->height;
    const uint8_t *above = zeros;
    uint8_t *out = image->pixels.data;
    for (int row = 0; row < image->height; row++) {
        if (!(image->channels == 3 ? unfilter_row(filtered, above, out, row_size, 3)
                                   : unfilter_row(filtered, above, out, row_size, 2)))
            return false;
        filtered += row_size + 1;
        above = out;
        out += row_size;
    }
    if (image->type == SAMPLE_U16) {
        uint16_t *samples = (uint16_t *)image->pixels.data;
        for (size_t i = 0, count = image_pixel_count(image); i < count; i++)
            samples[i] = __builtin_bswap16(samples[i]);
    }
    return true;
}
