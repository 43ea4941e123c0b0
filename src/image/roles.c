#include "image/roles.h"

#include <string.h>

static unsigned sample_at(const uint8_t *pixels, SampleType type, size_t index)
{
    return type == SAMPLE_U8 ? pixels[index] : ((const uint16_t *)pixels)[index];
}

static void set_sample(uint8_t *pixels, SampleType type, size_t index, unsigned value)
{
    if (type == SAMPLE_U8)
        pixels[index] = (uint8_t)value;
    else
        ((uint16_t *)pixels)[index] = (uint16_t)value;
}

/* Repeats each sample of a grey image. Working backwards lets it happen in place. */
static bool widen(Image *image, int channels, SampleType type, Error *error)
{
    size_t count = image_pixel_count(image), size = count * (size_t)channels * type;
    if (size > image->pixels.capacity) {
        Bytes wider = {0};
        if (!bytes_claim(&wider, size, error))
            return false;
        memcpy(wider.data, image->pixels.data, image->pixels.size);
        bytes_free(&image->pixels);
        image->pixels = wider;
    }
    for (size_t i = count; i-- > 0;) {
        unsigned value = sample_at(image->pixels.data, image->type, i);
        for (int channel = 0; channel < channels; channel++)
            set_sample(image->pixels.data, type, i * (size_t)channels + (size_t)channel, value);
    }
    image->pixels.size = size;
    image->channels = channels;
    image->type = type;
    return true;
}

bool image_looks_like_depth(const Image *image)
{
    return image->channels == 1 && image->type != SAMPLE_U8;
}

bool image_as_depth(Image *image, bool allow_8_bits, Error *error)
{
    if (image_looks_like_depth(image))
        return true;
    if (image->channels != 1)
        return fail(error,
                    "%s: this is a colour or colourised picture, not depth; give the camera's "
                    "16-bit grey depth image",
                    image->label);
    if (image->stretched)
        return fail(error, "%s: fewer than 8 bits a pixel cannot be depth; give the 16-bit image",
                    image->label);
    if (!allow_8_bits)
        return fail(error,
                    "%s: 8-bit grey is usually a picture of depth, not depth; give the 16-bit "
                    "image, or state its units a metre with --depth-scale",
                    image->label);
    return widen(image, 1, SAMPLE_U16, error);
}

bool image_as_color(Image *image, Error *error)
{
    if (image->type == SAMPLE_F32)
        return fail(error, "%s: floats cannot be colour; give an 8-bit or 16-bit picture",
                    image->label);
    unsigned full = image->type == SAMPLE_U8 ? UINT8_MAX : UINT16_MAX;
    for (size_t i = 0; image->white != full && i < image->pixels.size / image->type; i++) {
        unsigned value = sample_at(image->pixels.data, image->type, i);
        value = value < image->white ? (value * full + image->white / 2) / image->white : full;
        set_sample(image->pixels.data, image->type, i, value);
    }
    image->white = full;
    return image->channels == 3 || widen(image, 3, image->type, error);
}

bool image_as_mask(Image *image, Error *error)
{
    if (image->type == SAMPLE_F32)
        return fail(error, "%s: floats cannot be a mask; give an 8-bit or 16-bit PNG",
                    image->label);
    for (size_t i = 0; image->channels == 3 && i < image_pixel_count(image); i++) {
        unsigned largest = 0;
        for (size_t channel = 0; channel < 3; channel++) {
            unsigned value = sample_at(image->pixels.data, image->type, 3 * i + channel);
            largest = value > largest ? value : largest;
        }
        set_sample(image->pixels.data, image->type, i, largest);
    }
    return widen(image, 1, SAMPLE_U16, error);
}

void image_mirror(Image *image)
{
    size_t pixel_size = (size_t)image->channels * image->type;
    size_t row_size = pixel_size * (size_t)image->width;
    for (uint8_t *row = image->pixels.data; row < image->pixels.data + image->pixels.size;
         row += row_size) {
        for (uint8_t *left = row, *right = row + row_size - pixel_size; left < right;
             left += pixel_size, right -= pixel_size) {
            for (size_t i = 0; i < pixel_size; i++) {
                uint8_t held = left[i];
                left[i] = right[i];
                right[i] = held;
            }
        }
    }
}
