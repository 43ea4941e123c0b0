#include "check.h"

#include <math.h>

#include "image/decode.h"
#include "image/ids.h"
#include "image/masks.h"
#include "image/packed.h"
#include "image/probe.h"
#include "image/roles.h"
#include "input.h"

bool succeeded(bool ok, Error *error)
{
    assert(ok || *error->message);
    *error->message = '\0';
    return ok;
}

ByteView with_crlf(const uint8_t *data, size_t size)
{
    static Bytes text;
    bool has_room = bytes_allocate(&text, 2 * size + 1, &(Error){0});
    assert(has_room);
    if (size && memchr(data, '\r', size))
        return (ByteView){data, size};
    text.size = 0;
    for (size_t i = 0; i < size; i++) {
        if (data[i] == '\n')
            text.data[text.size++] = '\r';
        text.data[text.size++] = data[i];
    }
    return bytes_view(&text);
}

void check_image(const Image *image)
{
    size_t count = image_pixel_count(image);
    assert(count > 0 && image_size_is_allowed((size_t)image->width, (size_t)image->height));
    assert(image->channels == 1 || image->channels == 3);
    assert(image->pixels.size == count * (size_t)image->channels * image->type);
    assert(image->pixels.size <= image->pixels.capacity);
    assert(image->palette_size >= 0 && image->palette_size <= 256);
    assert(image->exif_orientation >= 0 && image->exif_orientation <= 8);
}

static bool have_same_pixels(const Image *a, const Image *b)
{
    return a->pixels.size == b->pixels.size &&
           memcmp(a->pixels.data, b->pixels.data, a->pixels.size) == 0;
}

static bool unpack(Image *image, size_t choice, Error *error)
{
    static Bytes work;
    size_t encodings = ENCODING_BG16 - ENCODING_RGB24 + 1;
    PackedLayout layout = packed_layout((DepthEncoding)(ENCODING_RGB24 + choice % encodings));
    const char *obstacle = packed_obstacle(image, layout.bytes);
    if (obstacle)
        return fail(error, "%s", obstacle);
    packed_survey(image);
    return packed_unpack(image, layout, &work, error);
}

static void check_role(Image *image, size_t choice)
{
    enum { DEPTH, PACKED_DEPTH, COLOR, MASK, MASK_OF_IDS, LABELS, ROLES };
    const Ids ids = {.sorted = {1, 70000}, .count = 2};
    size_t role = choice % ROLES, count = image_pixel_count(image);
    Error error = {0};
    bool ok = role == DEPTH          ? image_as_depth(image, true, &error)
              : role == PACKED_DEPTH ? unpack(image, choice / ROLES, &error)
              : role == COLOR        ? image_as_color(image, &error)
              : role == MASK         ? image_as_mask(image, 1, &error)
              : role == MASK_OF_IDS  ? image_as_mask_of_ids(image, &ids, &error)
                                     : image_as_labels(image, &error);
    if (!succeeded(ok, &error))
        return;
    check_image(image);
    assert(image_pixel_count(image) == count && image->channels == (role == COLOR ? 3 : 1));
    assert(role != DEPTH || image->type != SAMPLE_U8);
    assert(role != COLOR || image->white == (image->type == SAMPLE_U8 ? UINT8_MAX : UINT16_MAX));
    assert((role != MASK && role != MASK_OF_IDS) || image->type == SAMPLE_U16);
    for (size_t i = 0; role == MASK_OF_IDS && i < count; i++)
        assert(image_sample(image, i) <= 1);
}

static void check_decoded(ByteView file, Image *image)
{
    enum { PROBE_SIZE_MIN = 26, PIXELS_MAX = 1 << 20 };
    check_image(image);
    assert(image_is_recognised(file) || image->format == IMAGE_CSV);
    assert(image->alpha == ALPHA_OPAQUE || image->opacity.size == image_pixel_count(image));
    if (image_pixel_count(image) > PIXELS_MAX)
        return; /* too slow */

    const char *path = input_as_file(file.data, file.size);
    assert(file.size < PROBE_SIZE_MIN || image_probe(path) == image_looks(image));

    /* A pixel that the decoder leaves unwritten would show what the buffer held before. */
    Image again = {0};
    bool ok = bytes_allocate(&again.pixels, 4 * image->pixels.size, &(Error){0});
    assert(ok);
    memset(again.pixels.data, 0x5A, again.pixels.size);
    ok = image_probe_pixels(path, &again);
    assert(ok && have_same_pixels(image, &again));
    image_mirror(&again);
    image_mirror(&again);
    assert(have_same_pixels(image, &again));
    image_free(&again);
    check_role(image, file.size);
}

void check_image_file(ByteView file)
{
    DecoderScratch scratch = {0};
    Image image = {0};
    Error error = {0};
    bool ok = csv_is_table(file) ? image_decode_file(&scratch, file, "input", &image, &error)
                                 : image_decode(&scratch, file, "input", &image, &error);
    if (succeeded(ok, &error))
        check_decoded(file, &image);
    image_free(&image);
    decoder_scratch_free(&scratch);
}

void check_camera(const Camera *camera)
{
    assert(camera->fx > 0 && isfinite(camera->fx) && camera->fy != 0 && isfinite(camera->fy));
    assert(isfinite(camera->cx) && isfinite(camera->cy));
    assert(camera->width >= 0 && camera->height >= 0);
    for (int i = 0; i < LENS_TERMS; i++)
        assert(isfinite(camera->lens.terms[i]));
    assert(lens_valid_radius(&camera->lens) >= 0);
}

void check_cameras(const RgbdCamera *rgbd, const Image *depth, const Image *color)
{
    check_camera(&rgbd->depth);
    assert(rgbd->depth.width == depth->width && rgbd->depth.height == depth->height);
    assert(rgbd->depth_scale > 0 && isfinite(rgbd->depth_scale));
    if (!color)
        return;
    check_camera(&rgbd->color);
    assert(rgbd->color.width == color->width && rgbd->color.height == color->height);
    assert(transform_is_rigid(&rgbd->color_from_depth));
    assert(transform_determinant(&rgbd->color_from_depth) > 0);
}
