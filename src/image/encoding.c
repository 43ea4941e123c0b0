#include "image/encoding.h"

#include <stdio.h>

#include "text/words.h"

EncodingName encoding_name(DepthEncoding encoding, ClipPlanes planes)
{
    const char *names = ENCODING_NAMES;
    Word word = {"", 0};
    for (DepthEncoding at = ENCODING_LINEAR; at <= encoding; at++)
        words_next(&names, &word);
    EncodingName name;
    if (planes.far > 0)
        snprintf(name.text, sizeof name.text, "%.*s:%.9g,%.9g", (int)word.length, word.start,
                 planes.near, planes.far);
    else
        snprintf(name.text, sizeof name.text, "%.*s", (int)word.length, word.start);
    return name;
}

/* An array's type does not tell its bits, as 16 or 24 of them are often kept in a wider one. */
double z_buffer_far_value(const Image *depth)
{
    enum { MAX_OF_24_BITS = 0xFFFFFF, SAMPLED_ONE_IN = 13 };
    if (depth->type != SAMPLE_F32)
        return UINT16_MAX;
    if (!depth->holds_integers)
        return 1;
    const float *values = (const float *)depth->pixels.data;
    for (size_t i = 0; i < image_pixel_count(depth); i += SAMPLED_ONE_IN)
        if (values[i] > MAX_OF_24_BITS + 1.0F)
            return UINT32_MAX;
    return MAX_OF_24_BITS;
}
