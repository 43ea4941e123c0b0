/* NumPy arrays that hold one image. */
#include <math.h>

#include "base/unread.h"
#include "cloud/inspect.h"
#include "image/arrays.h"
#include "image/roles.h"
#include "image/samples.h"
#include "text/roles.h"

/* Cameras and poses have shorter sides, and no cloud has more columns. */
enum { LARGE_SIDE_MIN = 8, CLOUD_COLUMNS_MAX = 10 };

/* True if the last of three sides counts channels, or the columns of a cloud, and not pixels. */
static bool counts_channels(size_t side, StoredType stored)
{
    return side == 1 || side == 3 || (stored.kind == STORED_FLOAT && (side == 6 || side == 9));
}

/* It drops leading axes of length 1, which neural networks add for the batch and the channel. */
bool array_find_layout(const NpyArray *array, ArrayLayout *layout)
{
    const size_t *sides = array->sides;
    size_t count = array->axes;
    StoredType stored = array->type;
    if (count == 4 && sides[0] == 1)
        sides++, count--;
    if (count == 3 && sides[0] == 1 && !counts_channels(sides[2], stored))
        sides++, count--;
    if (!array->holds_numbers || count < 2 || count > 3)
        return false;
    bool has_planes = count == 3 && sides[2] > 4;
    size_t channels = count == 2 ? 1 : sides[has_planes ? 0 : 2];
    sides += has_planes;
    *layout = (ArrayLayout){{sides[1], sides[0], (int)MIN(channels, 4), samples_type_for(stored)},
                            has_planes};
    bool is_bytes = stored.kind == STORED_UNSIGNED && stored.size == 1;
    if (channels == 3 || channels == 4)
        return is_bytes || sides[1] >= LARGE_SIDE_MIN;
    return channels == 1 && !has_planes;
}

bool array_is_large(const NpyArray *array)
{
    size_t long_sides = 0;
    for (size_t axis = 0; axis < array->axes; axis++)
        long_sides += array->sides[axis] >= LARGE_SIDE_MIN;
    return long_sides >= 2;
}

bool array_check_is_no_stack(const NpyArray *array, const char *label, Error *error)
{
    bool has_frames = array->axes > 3 || (array->axes == 3 && array->sides[2] > CLOUD_COLUMNS_MAX);
    if (!has_frames || !array->holds_numbers || !array_is_large(array) ||
        array_find_layout(array, &(ArrayLayout){0}))
        return true;
    return fail(error, "%s: shape %s is a stack of frames, not one image; " UNPACK_FRAMES, label,
                npy_shape_text(array).text);
}

bool array_check_image(const NpyArray *array, const Image *image, Error *error)
{
    ArrayLayout layout;
    if (array_find_layout(array, &layout))
        return image_check_shape(image, layout.shape, error);
    return !array->holds_numbers ||
           (array_check_is_no_stack(array, image->label, error) &&
            fail(error, "%s: shape %s is not one image; save it as (h, w), or colour as (h, w, 3)",
                 image->label, npy_shape_text(array).text));
}

static void convert_samples(const NpyArray *array, ArrayLayout layout, Image *image)
{
    size_t width = layout.shape.width, height = layout.shape.height, size = array->type.size;
    size_t channels = (size_t)layout.shape.channels, plane = width * height;
    const uint8_t *items = array->data.data;
    if (!array->is_column_major && !layout.has_planes) {
        samples_convert((StoredRun){array->type, items, size, array->count}, image, 0, 1);
        return;
    }
    for (size_t channel = 0; channel < channels; channel++) {
        /* Fortran's order reverses the axes, so there the channels that come last are planes. */
        bool is_plane = layout.has_planes != array->is_column_major;
        StoredRun run = {array->type, items + channel * (is_plane ? plane : 1) * size,
                         (is_plane ? 1 : channels) * size, array->is_column_major ? height : plane};
        if (!array->is_column_major)
            samples_convert(run, image, channel, (ptrdiff_t)channels);
        for (size_t x = 0; array->is_column_major && x < width; x++) {
            samples_convert(run, image, x * channels + channel, (ptrdiff_t)(width * channels));
            run.first += run.count * run.step;
        }
    }
}

/*
 * Sets the white of three channels of floats: 255 if they are whole or mostly above 1, else 1.
 * Values that fit neither are points, or colours on some other scale.
 */
static bool find_float_white(Image *image, Error *error)
{
    enum { BRIGHT_MIN = 32 };
    size_t lit = 0, above_one = 0;
    const float *values = (const float *)image->pixels.data;
    float peak = 0;
    bool fits = !name_has_role(image->label, AS_FRAGMENT, NAMED_POINTS) ||
                name_has_role(image->label, AS_FRAGMENT, NAMED_COLOR);
    for (size_t i = 0; fits && i < image->pixels.size / sizeof *values; i++) {
        fits = values[i] > -FLOAT_COLOR_OVERSHOOT && values[i] < UINT8_MAX + 0.5F;
        lit += values[i] > 0;
        above_one += values[i] > 1;
        peak = MAX(peak, values[i]);
    }
    bool has_levels = fits && ((peak >= BRIGHT_MIN && 2 * above_one > lit) ||
                               (peak > 1 && samples_are_whole(image)));
    image->white = has_levels ? UINT8_MAX : 1;
    return fits || image_has_equal_channels(image) ||
           fail(error,
                "%s: its three channels of floats are not one image, but points or the like; save "
                "depth as (h, w), such as their Z alone, or colour from 0 to 1 or from 0 to 255",
                image->label);
}

bool array_to_image(const NpyArray *array, Image *image, Error *error)
{
    ArrayLayout layout = {0};
    (void)array_find_layout(array, &layout);
    if (!image_allocate(image, layout.shape, error))
        return false;
    convert_samples(array, layout, image);
    samples_finish(array->type, image);
    if (image->channels == 1)
        return true;
    image->has_no_white = image->had_negatives || image->holds_integers;
    image->may_be_stack = layout.has_planes;
    image->warning = "an array names no order of colours, so RGB is assumed; OpenCV's is BGR";
    return (image->channels == 3 || image_drop_alpha(image, error)) &&
           (!image_holds_floats(image) || find_float_white(image, error));
}

/* An organised cloud has the shape of a picture, so the header of one that we wrote is marked. */
static bool is_our_cloud(const ByteView *file, const NpyArray *array)
{
    char header[NPY_HEADER_MAX + 1] = "";
    CloudFile cloud;
    size_t size = view_read_at(file, 0, header, array->data_offset);
    return array->axes == 3 && array->sides[2] <= 4 && cloud_parse_header(header, size, &cloud) &&
           !cloud.is_doubtful;
}

bool npy_decode(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error)
{
    (void)scratch;
    NpyArray array;
    if (!npy_parse_header(*file, image->label, &array, error))
        return false;
    if (is_our_cloud(file, &array))
        return fail(error, "%s: this is a cloud, not one image; name the image that it came from",
                    image->label);
    if (!array_check_image(&array, image, error) || !npy_parse(*file, image->label, &array, error))
        return false;
    image->encoded_size = array.data_offset + array.data.size;
    return array_to_image(&array, image, error);
}
