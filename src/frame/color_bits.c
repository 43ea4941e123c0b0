#include "frame/color_bits.h"

#include <string.h>
#include <sys/param.h>

#include "base/hash.h"
#include "base/path.h"
#include "image/samples.h"
#include "match/names.h"

/*
 * The white of the bits in use: 8, 10, 12 or 16. It is 0 for an image that is black or not 16-bit
 * RGB. Bytes that were scaled to 16 bits are multiples of 257, and count as 16 however dark.
 * Floats come with their own white.
 */
static unsigned find_white(const Image *image)
{
    if (image_has_float_white(image))
        return image->white;
    if (image->type != SAMPLE_U16 || image->white != UINT16_MAX || image->channels != 3)
        return 0;
    const uint16_t *samples = (const uint16_t *)image->pixels.data;
    unsigned bits = 0;
    bool are_widened = true;
    for (size_t i = 0; i < image->pixels.size / sizeof *samples && bits <= 0xFFF; i++) {
        bits |= samples[i];
        are_widened &= samples[i] % 257 == 0;
    }
    return bits == 0                     ? 0
           : are_widened || bits > 0xFFF ? UINT16_MAX
           : bits > 0x3FF                ? 0xFFF
           : bits > 0xFF                 ? 0x3FF
                                         : 0xFF;
}

/* Skips an image that cannot be read, since its own frame reports that. */
static bool find_white_of_series(const EncodedImage *encoded, DecoderScratch *scratch,
                                 unsigned *white, Error *error)
{
    SeriesSample sample = {0};
    Image other = {0};
    bool ok = encoded->sample_series(encoded, &sample, error);
    *white = 0;
    for (const EncodedImage *at = sample.images; ok && at < sample.images + sample.count; at++) {
        unsigned own = at->decode(at, scratch, &other, &(Error){0}) ? find_white(&other) : 0;
        *white = MAX(*white, own);
    }
    image_free(&other);
    pool_free(&sample.names);
    return ok;
}

bool color_bits_settle(Image *image, const EncodedImage *encoded, SeriesWhite *last,
                       DecoderScratch *scratch, Error *error)
{
    SeriesWhite found = {0, find_white(image)};
    unsigned most = image->type == SAMPLE_F32 ? UINT8_MAX : UINT16_MAX;
    /* Floats up to 1 can be a dark picture of 255 levels only if they are whole. */
    if (found.white == 0 || found.white == most ||
        (image->type == SAMPLE_F32 && !samples_are_whole(image)))
        return true;
    image->white = found.white;
    Path folder = path_folder(encoded->name);
    found.series = hash_bytes(name_parse(encoded->name).series, folder.text, strlen(folder.text));
    if (found.series != last->series) {
        if (!find_white_of_series(encoded, scratch, &found.white, error))
            return false;
        *last = found;
    }
    image->white = MIN(MAX(image->white, last->white), most);
    return true;
}
