/* NumPy arrays that hold one image: (h, w) of any numbers, or (h, w, 3) of bytes. */

#include "array/npy.h"
#include "image/decode.h"
#include "image/samples.h"

/* True if the last of three sides counts channels, or the columns of a cloud, and not pixels. */
static bool counts_channels(size_t side, StoredType stored)
{
    return side == 1 || side == 3 || (stored.kind == STORED_FLOAT && (side == 6 || side == 9));
}

/* Drops leading axes of length 1, which neural networks add for the batch and the channel. */
static bool read_shape(const NpyArray *array, ImageShape *shape)
{
    const size_t *sides = array->sides;
    size_t count = array->axes;
    StoredType stored = array->type;
    if (count == 4 && sides[0] == 1)
        sides++, count--;
    if (count == 3 && sides[0] == 1 && !counts_channels(sides[2], stored))
        sides++, count--;
    bool is_color =
        count == 3 && sides[2] == 3 && stored.kind == STORED_UNSIGNED && stored.size == 1;
    *shape = (ImageShape){sides[1], sides[0], is_color ? 3 : 1, samples_type_for(stored)};
    return is_color || count == 2 || (count == 3 && sides[2] == 1);
}

size_t npy_read_numbers(ByteView file, double *values, size_t capacity)
{
    NpyArray array;
    Error ignored;
    if (!npy_parse(file, "", &array, &ignored) || array.axes == 0 || array.count > capacity)
        return 0;
    for (size_t i = 0; i < array.count; i++)
        values[i] = npy_number(&array, i);
    return array.count;
}

/* In Fortran's order, each channel is a plane of columns. */
static void convert_columns(const uint8_t *items, StoredType stored, Image *image)
{
    size_t width = (size_t)image->width, channels = (size_t)image->channels;
    StoredRun column = {stored, items, stored.size, (size_t)image->height};
    for (size_t channel = 0; channel < channels; channel++)
        for (size_t x = 0; x < width; x++, column.first += column.count * column.step)
            samples_convert(column, image, x * channels + channel, (ptrdiff_t)(width * channels));
}

bool npy_decode(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error)
{
    (void)scratch;
    NpyArray array;
    ImageShape shape;
    if (!npy_parse_header(*file, image->label, &array, error))
        return false;
    if (array.holds_numbers && !read_shape(&array, &shape))
        return fail(
            error,
            "%s: shape %s is not one image; save it as (h, w), or colour as (h, w, 3) of uint8",
            image->label, npy_shape_text(&array).text);
    if ((array.holds_numbers && !image_allocate(image, shape, error)) ||
        !npy_parse(*file, image->label, &array, error))
        return false;
    image->encoded_size = array.data_offset + array.data.size;
    if (array.is_column_major)
        convert_columns(array.data.data, array.type, image);
    else
        samples_convert((StoredRun){array.type, array.data.data, array.type.size, array.count},
                        image, 0, 1);
    samples_finish(array.type, image);
    if (image->channels == 3)
        image->warning = "an array names no order of colours, so RGB is assumed; OpenCV's is BGR";
    return true;
}
