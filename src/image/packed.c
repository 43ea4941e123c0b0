#include "image/packed.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "image/decoders.h"
#include "text/number.h"

PackedLayout packed_layout(DepthEncoding encoding)
{
    static const char letters[] = "rgb";
    EncodingName name = encoding_name(encoding, (ClipPlanes){0});
    PackedLayout layout = {.bytes = (int)strspn(name.text, letters)};
    for (int i = 0; i < layout.bytes; i++)
        layout.channels[i] = (int)(strchr(letters, name.text[i]) - letters);
    return layout;
}

const char *packed_obstacle(const Image *image, int bytes)
{
    if (image->has_lossy_color)
        return "JPEG and YUV change the bytes of colours";
    if (image->palette_size)
        return NULL;
    int channels = image->channels + (image->alpha == ALPHA_GRADED);
    if (channels < bytes)
        return channels == 1 ? "it has only one channel" : "it has only two channels";
    return image->white != UINT8_MAX || image->has_no_white ? "its channels are not plain bytes"
                                                            : NULL;
}

/* A picture of two channels, grey and alpha, has them as red and green. */
static inline unsigned byte_at(const Image *image, const uint8_t *pixels, size_t pixel, int channel)
{
    if (image->palette_size)
        return image->palette[pixels[pixel]][channel];
    if (image->channels == 3)
        return pixels[3 * pixel + (size_t)channel];
    return channel == 0 ? pixels[pixel] : channel == 1 ? image->opacity.data[pixel] : 0;
}

/* Fills in the pixel's bytes. False if it is black, or white in 24 or in 16 bits. */
static bool take_reading(const Image *image, size_t pixel, int bytes[3], ChannelSurvey *survey)
{
    for (int channel = 0; channel < 3; channel++)
        bytes[channel] = (int)byte_at(image, image->pixels.data, pixel, channel);
    bool is_16_bit_far = bytes[1] == UINT8_MAX && abs(bytes[0] - bytes[2]) == UINT8_MAX;
    survey->has_16_bit_far |= is_16_bit_far;
    int sum = bytes[0] + bytes[1] + bytes[2];
    return sum > 0 && sum < 3 * UINT8_MAX && !is_16_bit_far;
}

static ChannelSurvey survey_every(const Image *image, size_t step)
{
    ChannelSurvey survey = {0};
    bool is_seen[3][UINT8_MAX + 1] = {0};
    size_t count = image_pixel_count(image), width = (size_t)image->width;
    while (number_gcd((double)step, image->width) != 1)
        step++;
    for (size_t i = 0; i < count; i += step) {
        int own[3], next[3];
        if (!take_reading(image, i, own, &survey))
            continue;
        survey.readings++;
        /* The diagonal neighbour differs on floors and on walls alike. */
        bool has_next = i + width + 1 < count && (i + 1) % width != 0 &&
                        take_reading(image, i + width + 1, next, &survey);
        for (int channel = 0; channel < 3; channel++) {
            survey.activity[channel] += has_next ? abs((int8_t)(next[channel] - own[channel])) : 0;
            survey.levels[channel] += !is_seen[channel][own[channel]];
            is_seen[channel][own[channel]] = true;
            survey.greatest[channel] = MAX(survey.greatest[channel], own[channel]);
        }
    }
    return survey;
}

/* A small object before the background is sampled again, more densely. */
ChannelSurvey packed_survey(const Image *image)
{
    enum { SAMPLED = 2000, DENSER = 16 };
    for (size_t step = image_pixel_count(image) / SAMPLED;; step /= DENSER) {
        ChannelSurvey survey = survey_every(image, step + 1);
        if (survey.readings >= SAMPLED / DENSER || step == 0)
            return survey;
    }
}

bool packed_unpack(Image *image, PackedLayout layout, Bytes *work, Error *error)
{
    const Image picture = *image;
    ImageShape shape = {(size_t)image->width, (size_t)image->height, 1, SAMPLE_F32};
    const uint8_t *pixels = image_reallocate(image, shape, work, error);
    if (!pixels)
        return false;
    int weights[3] = {0}, far = (int)packed_far_value(layout);
    for (int i = 0; i < layout.bytes; i++)
        weights[layout.channels[i]] = 1 << 8 * i;
    float *values = (float *)image->pixels.data;
    for (size_t i = 0, count = image_pixel_count(image); i < count; i++) {
        int value = weights[0] * (int)byte_at(&picture, pixels, i, 0) +
                    weights[1] * (int)byte_at(&picture, pixels, i, 1) +
                    weights[2] * (int)byte_at(&picture, pixels, i, 2);
        values[i] = (float)(value == far ? 0 : value);
    }
    image->holds_integers = true;
    image->palette_size = 0;
    image->is_low_bit_depth = image->has_unlabelled_bands = false;
    return true;
}
