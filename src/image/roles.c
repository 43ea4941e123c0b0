#include "image/roles.h"

#include <math.h>
#include <string.h>

#include "base/path.h"
#include "base/unread.h"
#include "image/decoders.h"
#include "image/packed.h"
#include "image/samples.h"
#include "text/roles.h"

/* Makes room for `size` bytes of pixels, and keeps those that are there. */
static bool make_room(Image *image, size_t size, Error *error)
{
    if (size <= image->pixels.capacity)
        return true;
    Bytes wider = {0};
    if (!bytes_allocate(&wider, size, error))
        return false;
    memcpy(wider.data, image->pixels.data, image->pixels.size);
    bytes_free(&image->pixels);
    image->pixels = wider;
    return true;
}

/* Records what the pixels have been converted to, in place. */
static void set_layout(Image *image, int channels, SampleType type)
{
    image->channels = channels;
    image->type = type;
    image->pixels.size = image_pixel_count(image) * (size_t)channels * type;
}

/* Repeats each sample, or looks it up in `palette`. Runs backwards, in place. */
static bool spread_to_rgb(Image *image, uint8_t (*palette)[3], Error *error)
{
    size_t count = image_pixel_count(image);
    if (!make_room(image, 3 * count * image->type, error))
        return false;
    for (size_t i = count; i-- > 0;) {
        unsigned value = image_sample(image, i);
        for (size_t channel = 0; channel < 3; channel++)
            image_set_sample(image, image->type, 3 * i + channel,
                             palette ? palette[value][channel] : value);
    }
    set_layout(image, 3, image->type);
    return true;
}

/* It works in place, so it runs backwards, a vector at a time. */
bool image_widen_to_16_bits(Image *image, Error *error)
{
    typedef uint8_t Narrow __attribute__((vector_size(8)));
    typedef uint16_t Wide __attribute__((vector_size(16)));
    size_t count = image_pixel_count(image), left = image->type == SAMPLE_U8 ? count : 0;
    if (!make_room(image, count * sizeof(uint16_t), error))
        return false;
    uint8_t *data = image->pixels.data;
    for (Narrow narrow; left >= sizeof narrow;) {
        left -= sizeof narrow;
        memcpy(&narrow, data + left, sizeof narrow);
        Wide wide = __builtin_convertvector(narrow, Wide);
        memcpy(data + 2 * left, &wide, sizeof wide);
    }
    while (left-- > 0)
        image_set_sample(image, SAMPLE_U16, left, data[left]);
    set_layout(image, 1, SAMPLE_U16);
    return true;
}

bool image_has_equal_channels(const Image *image)
{
    const uint8_t *pixel = image->pixels.data, *end = pixel + image->pixels.size;
    size_t size = image->type, step = (size_t)image->channels * size;
    for (; pixel < end; pixel += step)
        if (memcmp(pixel, pixel + size, step - size) != 0)
            return false;
    return true;
}

static void keep_first_channel(Image *image)
{
    size_t count = image_pixel_count(image), channels = (size_t)image->channels;
    float *floats = (float *)image->pixels.data;
    for (size_t i = 1; i < count; i++) {
        if (image->type == SAMPLE_F32)
            floats[i] = floats[i * channels];
        else
            image_set_sample(image, image->type, i, image_sample(image, i * channels));
    }
    set_layout(image, 1, image->type);
    image->has_unlabelled_bands = image->repeats_depth = false;
    if (image->format == IMAGE_NPY)
        image->warning = NULL; /* the order of equal channels does not matter */
}

bool image_reduce_equal_bands(Image *image)
{
    if (!image->repeats_depth && !image_has_equal_channels(image))
        return false;
    keep_first_channel(image);
    return true;
}

bool image_looks_like_depth(const Image *image)
{
    return (image->channels == 1 && image->type != SAMPLE_U8) || image->repeats_depth;
}

/* Of the first channel. */
static float value_at(const Image *image, size_t pixel)
{
    size_t index = pixel * (size_t)image->channels;
    return image->type == SAMPLE_F32 ? ((const float *)image->pixels.data)[index]
                                     : (float)image_sample(image, index);
}

double image_mean_reading(const Image *image)
{
    double sum = 0, count = 0;
    for (size_t i = 0; image->type == SAMPLE_U16 && i < image_pixel_count(image); i++) {
        unsigned value = image_sample(image, i * (size_t)image->channels) % UINT16_MAX;
        sum += value;
        count += value > 0;
    }
    return count > 0 ? sum / count : NAN;
}

/* Bytes that were scaled to 16 bits are multiples of 257. */
static bool holds_widened_bytes(const Image *image)
{
    bool are_widened = image->type == SAMPLE_U16;
    for (size_t i = 0; are_widened && i < image->pixels.size / sizeof(uint16_t); i++)
        are_widened = image_sample(image, i) % 257 == 0;
    return are_widened;
}

bool image_seems_to_repeat_depth(const Image *image)
{
    const double smoothness_min = 0.7; /* chosen: above most photos, and below coarse depth */
    if (image->channels != 3 || image->type == SAMPLE_U8 || !image_has_equal_channels(image))
        return false;
    unsigned roles = roles_of(path_name(image->label), AS_FRAGMENT, NAMED_DEPTH | NAMED_COLOR);
    if (roles == NAMED_COLOR)
        return false;
    if (roles || name_has_role(path_folder(image->label).text, AS_WHOLE_NAME, NAMED_DEPTH))
        return !(holds_widened_bytes(image) && image_mean_reading(image) > BRIGHT_MEAN_MIN);
    return !holds_widened_bytes(image) && !(image_mean_reading(image) > BRIGHT_MEAN_MIN) &&
           image_smoothness(image, 1) >= smoothness_min;
}

double image_smoothness(const Image *image, size_t step)
{
    enum { SAMPLED_ONE_IN = 13 };
    size_t pairs = 0, close = 0;
    for (size_t i = 0; i + step < image_pixel_count(image); i += SAMPLED_ONE_IN) {
        float first = value_at(image, i), second = value_at(image, i + step);
        if (first > 0 && second > 0 && isfinite(first + second)) {
            pairs++;
            close += fabsf(first - second) <= 0.02F * first;
        }
    }
    return pairs ? (double)close / (double)pairs : 1;
}

bool image_as_depth(Image *image, bool has_unit, Error *error)
{
    if (image->has_unlabelled_bands && !image_reduce_equal_bands(image))
        return fail(error,
                    "%s: a TIFF with several different bands, such as X, Y and Z; save the depth "
                    "band alone",
                    image->label);
    bool is_deep_color = image->channels == 3 && image->type != SAMPLE_U8;
    if (is_deep_color && !image->repeats_depth && !has_unit && image_has_equal_channels(image))
        return fail(error,
                    "%s: this seems to be a grey picture, not depth; if it is depth, put that word "
                    "in its name, or state its units a metre with --depth-scale",
                    image->label);
    if (is_deep_color)
        (void)image_reduce_equal_bands(image);
    if (image_looks_like_depth(image))
        return true;
    if (is_deep_color && image->may_be_stack)
        return fail(error,
                    "%s: this is a stack of frames, or a picture's channels, not one image of "
                    "depth; if they are frames, " UNPACK_FRAMES,
                    image->label);
    if (is_deep_color && image->type == SAMPLE_F32)
        return fail(error,
                    "%s: its three channels differ, so they are colours or points, not one image "
                    "of depth; save the depth alone",
                    image->label);
    if (image->channels != 1 || image->palette_size)
        return fail(error,
                    "%s: this is a colour or colourised picture, not depth; give the camera's "
                    "16-bit grey depth image%s",
                    image->label,
                    packed_obstacle(image, 3)
                        ? ""
                        : ", or for depth that is packed into the channels, --depth-encoding rgb24 "
                          "(CARLA), bgr24:MIN,MAX (RLBench), or rg16:MIN,MAX or gr16:MIN,MAX");
    if (image->is_low_bit_depth && image->format == IMAGE_NPY)
        return fail(error, "%s: booleans cannot be depth; give a mask with --mask", image->label);
    if (image->is_low_bit_depth)
        return fail(error, "%s: fewer than 8 bits a pixel cannot be depth; give the 16-bit image",
                    image->label);
    if (image->alpha == ALPHA_GRADED)
        return fail(error,
                    "%s: its grey and alpha may be the two bytes of one value; save the depth as "
                    "16-bit grey",
                    image->label);
    if (!has_unit)
        return fail(error,
                    "%s: 8-bit grey is usually a picture of depth, not depth; give the 16-bit "
                    "image, or state its units a metre with --depth-scale",
                    image->label);
    return image_widen_to_16_bits(image, error);
}

static void make_positive(Image *image)
{
    for (size_t i = 0; image->is_negative && i < image->pixels.size / image->type; i++)
        image_set_sample(image, image->type, i, image->white - image_sample(image, i));
    image->is_negative = false;
}

/* Rounds to bytes, in place. */
static bool narrow_float_color(Image *image, Error *error)
{
    uint8_t *data = image->pixels.data;
    const float scale = (float)UINT8_MAX / (float)image->white;
    for (size_t i = 0, count = image->pixels.size / sizeof(float); i < count; i++) {
        float value;
        memcpy(&value, data + i * sizeof value, sizeof value);
        float level = value * scale + 0.5F;
        if (!(value > -FLOAT_COLOR_OVERSHOOT && level < UINT8_MAX * (1 + FLOAT_COLOR_OVERSHOOT)))
            return fail(error,
                        "%s: floats such as %g cannot be colour, unless the picture runs from 0 to "
                        "1 or from 0 to 255; save it as uint8",
                        image->label, value);
        data[i] = (uint8_t)MIN(MAX(level, 0), UINT8_MAX);
    }
    set_layout(image, 3, SAMPLE_U8);
    image->white = UINT8_MAX;
    return true;
}

bool image_as_color(Image *image, Error *error)
{
    if (image_has_float_white(image))
        return narrow_float_color(image, error);
    if (image->type == SAMPLE_F32 || image->has_no_white)
        return fail(error, "%s: %s cannot be colour; give an 8-bit or 16-bit picture", image->label,
                    image_holds_floats(image) ? "floats" : "signed or wide integers");
    make_positive(image);
    if (image->has_unlabelled_bands && !image_reduce_equal_bands(image))
        image->warning =
            "the TIFF does not say what its bands are: the first three are taken as RGB";
    unsigned full = image->type == SAMPLE_U8 ? UINT8_MAX : UINT16_MAX;
    bool needs_scaling = image->white != full && !image->palette_size;
    for (size_t i = 0; needs_scaling && i < image->pixels.size / image->type; i++) {
        unsigned value = image_sample(image, i);
        value = value < image->white ? (value * full + image->white / 2) / image->white : full;
        image_set_sample(image, image->type, i, value);
    }
    uint8_t(*palette)[3] = image->palette_size ? image->palette : NULL;
    image->white = full;
    image->palette_size = 0;
    return image->channels == 3 || spread_to_rgb(image, palette, error);
}

bool image_apply_orientation(Image *image, Bytes *work, Error *error)
{
    size_t size = (size_t)image->channels * image->type;
    size_t width = (size_t)image->width, height = (size_t)image->height;
    bool flips_rows = image->exif_orientation == 6 || image->exif_orientation == 7;
    bool flips_columns = image->exif_orientation >= 7;
    const uint8_t *old = image_reallocate(
        image, (ImageShape){height, width, image->channels, image->type}, work, error);
    if (!old)
        return false;
    uint8_t *to = image->pixels.data;
    for (size_t x = 0; x < width; x++) {
        for (size_t y = 0; y < height; y++, to += size) {
            size_t row = flips_rows ? height - 1 - y : y,
                   column = flips_columns ? width - 1 - x : x;
            memcpy(to, old + (row * width + column) * size, size);
        }
    }
    return true;
}

bool image_order_is_open(const Image *image)
{
    return image->type == SAMPLE_U16 && (image->format == IMAGE_PNM || image->format == IMAGE_BARE);
}

/* Disparity has 11 bits, so the high byte is below 8. */
void image_fix_disparity_order(Image *image, bool swap_if_both_fit)
{
    if (!image_order_is_open(image))
        return;
    const uint16_t *samples = (const uint16_t *)image->pixels.data;
    size_t fit_as_read = 0, fit_swapped = 0;
    for (size_t i = 0, count = image_pixel_count(image); i < count; i++) {
        fit_as_read += samples[i] >> 8 < 8;
        fit_swapped += (samples[i] & 0xFF) < 8;
    }
    if (fit_swapped + swap_if_both_fit > fit_as_read)
        image_swap_bytes(image);
}

/* From pixel to pixel, the low byte of a real depth image changes far more often than the high. */
bool image_fix_byte_order(Image *image)
{
    if (!image_order_is_open(image))
        return false;
    const uint16_t *samples = (const uint16_t *)image->pixels.data;
    size_t count = image_pixel_count(image), high_alone = 0, low = 0;
    for (size_t i = 1; i < count; i++) {
        bool has_hole = samples[i] == UINT16_MAX || samples[i - 1] == UINT16_MAX;
        unsigned change = has_hole ? 0 : samples[i] ^ samples[i - 1];
        high_alone += change && !(change & 0xFF);
        low += (change & 0xFF) != 0;
    }
    /*
     * A low byte that never changes is only padding. Otherwise two chosen margins apply: changes of
     * the high byte alone must clearly outnumber those of the low byte (a ratio above 1), and must
     * be more common than the few edges of a flat image.
     */
    enum { CHANGE_RATIO_MIN = 2, PIXELS_PER_CHANGE_MAX = 50 };
    bool is_swapped = low > 0 && high_alone > CHANGE_RATIO_MIN * low &&
                      high_alone > count / PIXELS_PER_CHANGE_MAX;
    if (is_swapped)
        image_swap_bytes(image);
    return is_swapped;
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
