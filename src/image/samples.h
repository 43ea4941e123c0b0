/* Converts the numbers that NPY, TIFF and EXR files hold to an image's samples. */
#pragma once

#include "array/stored.h"
#include "image/image.h"

/* Numbers at even distances, such as one channel of a row. They need not be aligned. */
typedef struct {
    StoredType type;
    const uint8_t *first;
    size_t step; /* in bytes */
    size_t count;
} StoredRun;

/* What to allocate the image as. samples_finish may narrow it. */
SampleType samples_type_for(StoredType stored);
/* Fills every `step`th sample of the image from `index` on. Negative integers become 0. */
void samples_convert(StoredRun run, Image *image, size_t index, ptrdiff_t step);
/* Call it once all samples are there. Wide integers become SAMPLE_U16 if they all fit. */
void samples_finish(StoredType stored, Image *image);

/* True if each sample of a SAMPLE_F32 image is a whole number. */
bool samples_are_whole(const Image *image);
/* Turns whole SAMPLE_F32 samples into SAMPLE_U16, held between 0 and 65535. */
void samples_narrow(Image *image);
