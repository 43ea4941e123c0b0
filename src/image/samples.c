#include "image/samples.h"

#include <math.h>
#include <string.h>

SampleType samples_type_for(StoredType stored)
{
    return stored.kind == STORED_FLOAT || stored.size > 2 ? SAMPLE_F32 : (SampleType)stored.size;
}

static bool needs_no_change(StoredType stored)
{
    return !stored.is_swapped &&
           (stored.kind == STORED_FLOAT ? stored.size == sizeof(float)
                                        : stored.kind == STORED_UNSIGNED && stored.size <= 2);
}

void samples_convert(StoredRun run, Image *image, size_t index, ptrdiff_t step)
{
    const StoredType stored = run.type;
    uint8_t *samples = image->pixels.data;
    if (needs_no_change(stored) && run.step == stored.size && step == 1) {
        memcpy(samples + index * stored.size, run.first, run.count * stored.size);
        return;
    }
    for (size_t i = 0; i < run.count; i++, index += (size_t)step) {
        uint64_t bits = stored_bits(run.first + i * run.step, stored);
        image->had_negatives |= stored_is_negative(bits, stored);
        if (stored.kind == STORED_FLOAT)
            ((float *)samples)[index] = stored_float(bits, stored.size);
        else if (stored.size == 1)
            samples[index] = (uint8_t)stored_natural(bits, stored);
        else if (stored.size == 2)
            ((uint16_t *)samples)[index] = (uint16_t)stored_natural(bits, stored);
        else
            ((float *)samples)[index] = (float)stored_natural(bits, stored);
    }
}

static bool fit_16_bits(const Image *image)
{
    const float *values = (const float *)image->pixels.data;
    for (size_t i = 0; i < image->pixels.size / sizeof *values; i++)
        if (values[i] > UINT16_MAX)
            return false;
    return true;
}

void samples_finish(StoredType stored, Image *image)
{
    if (stored.kind == STORED_BOOL) {
        image->is_low_bit_depth = true;
        image->white = 1;
    }
    image->holds_integers = stored.kind != STORED_FLOAT && image->type == SAMPLE_F32;
    image->has_no_white = stored.kind == STORED_SIGNED || image->type == SAMPLE_F32;
    if (image->holds_integers && fit_16_bits(image))
        samples_narrow(image);
}

bool samples_are_whole(const Image *image)
{
    const float *values = (const float *)image->pixels.data;
    for (size_t i = 0; i < image->pixels.size / sizeof *values; i++)
        if (!isfinite(values[i]) || values[i] != floorf(values[i]))
            return false;
    return true;
}

/* It works in place, and uses memcpy because the same bytes are read and written as two types. */
void samples_narrow(Image *image)
{
    uint8_t *samples = image->pixels.data;
    size_t count = image->pixels.size / sizeof(float);
    for (size_t i = 0; i < count; i++) {
        float value;
        memcpy(&value, samples + i * sizeof value, sizeof value);
        uint16_t narrow = value > UINT16_MAX ? UINT16_MAX : value > 0 ? (uint16_t)value : 0;
        memcpy(samples + i * sizeof narrow, &narrow, sizeof narrow);
    }
    image->pixels.size = count * sizeof(uint16_t);
    image->type = SAMPLE_U16;
    image->holds_integers = false;
}
