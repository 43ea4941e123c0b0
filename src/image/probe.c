#include "image/probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/unread.h"
#include "image/arrays.h"
#include "image/bare.h"
#include "image/decode.h"
#include "image/roles.h"
#include "text/roles.h"

bool image_read_file(const char *path, Image *image, Error *error)
{
    DecoderScratch scratch = {0};
    bool ok = file_read(path, IMAGE_FILE_SIZE_MAX, &scratch.file, error) &&
              image_decode_file(&scratch, bytes_view(&scratch.file), path, image, error);
    decoder_scratch_free(&scratch);
    return ok;
}

bool image_probe_pixels(const char *path, Image *image)
{
    Error ignored; /* reported if the file becomes a frame's */
    return path_is_file(path) && image_read_file(path, image, &ignored);
}

static Looks looks_of_shape(const char *path, int channels, bool is_deep)
{
    if (!is_deep || channels == 1)
        return is_deep ? LOOKS_LIKE_DEPTH : LOOKS_LIKE_PICTURE;
    /* Three channels may repeat depth, which only their values show. */
    unsigned roles = roles_of(path_name(path), AS_FRAGMENT, NAMED_DEPTH | NAMED_COLOR);
    return roles == NAMED_COLOR ? LOOKS_LIKE_PICTURE : LOOKS_UNKNOWN;
}

static Looks looks_of_array(const char *path, const NpyArray *array)
{
    ArrayLayout layout;
    return array_find_layout(array, &layout)
               ? looks_of_shape(path, layout.shape.channels, layout.shape.type != SAMPLE_U8)
               : LOOKS_UNKNOWN;
}

/* The header of an NPY, or of an NPZ's one image. It has no axes for any other or damaged file. */
static bool read_array_header(const char *path, ByteView start, NpyArray *array, Error *error)
{
    *array = (NpyArray){0};
    if (!unread_is_npz(start)) {
        if (view_starts_with(start, NPY_MAGIC) && !npy_parse_header(start, path, array, error))
            *array = (NpyArray){0};
        return true;
    }
    Npz npz;
    size_t member = 0;
    bool is_open = npz_open_file(&npz, path, error);
    bool ok = !is_open || npz_find_image(&npz, &member, error);
    if (is_open && ok)
        *array = npz.members[member].header;
    npz_close(&npz);
    return ok;
}

Looks image_probe_header(const char *path)
{
    enum { PNG_BITS_AT = 24, PNG_TYPE_AT = 25, PNG_HAS_COLOR = 2 };
    char text[NPY_HEADER_MAX + 1], white[8];
    ByteView start = {(const uint8_t *)text, file_peek(path, text, sizeof text)};
    if (start.size <= PNG_TYPE_AT)
        return LOOKS_UNKNOWN;
    if (starts_with(text, "\x89PNG"))
        return looks_of_shape(path, text[PNG_TYPE_AT] & PNG_HAS_COLOR ? 3 : 1,
                              text[PNG_BITS_AT] == 16);
    /* Bare pixels may start with a short magic by chance. */
    bool has_suffix = name_has_role(path, AS_SUFFIX, NAMED_IMAGE);
    if (has_suffix &&
        (starts_with(text, "\xFF\xD8") || starts_with(text, "BM") || starts_with(text, "RIFF")))
        return LOOKS_LIKE_PICTURE;
    if (has_suffix && sscanf(text, "P%*1[56] %*[0-9] %*[0-9] %7[0-9]", white) == 1)
        return looks_of_shape(path, text[1] == '6' ? 3 : 1, strtol(white, NULL, 10) > UINT8_MAX);
    if (has_suffix && starts_with(text, "Pf"))
        return LOOKS_LIKE_DEPTH;
    NpyArray array;
    return read_array_header(path, start, &array, &(Error){0}) ? looks_of_array(path, &array)
                                                               : LOOKS_UNKNOWN;
}

Looks image_probe(const char *path)
{
    Looks looks = image_probe_header(path);
    Image image = {0};
    if (looks == LOOKS_UNKNOWN && image_probe_pixels(path, &image))
        looks = image_looks(&image);
    image_free(&image);
    return looks;
}

Looks image_looks(const Image *image)
{
    bool is_no_picture = image->type == SAMPLE_F32 && !image_has_float_white(image);
    return image_looks_like_depth(image) || is_no_picture ? LOOKS_LIKE_DEPTH : LOOKS_LIKE_PICTURE;
}

/* Three or four frames of depth have the shape of one picture whose channels come first. */
static bool check_planes(const char *path, const NpyArray *array, Error *error)
{
    ArrayLayout layout;
    if (!array_find_layout(array, &layout) || !layout.has_planes || layout.shape.type == SAMPLE_U8)
        return true;
    Image image = {0};
    bool is_one = image_probe_pixels(path, &image) && image_has_equal_channels(&image);
    image_free(&image);
    return is_one || fail(error, "%s: as depth, shape %s is a stack of frames; " UNPACK_FRAMES,
                          path, npy_shape_text(array).text);
}

bool image_check_is_one_frame(const char *path, bool is_depth, Error *error)
{
    char text[NPY_HEADER_MAX + 1];
    ByteView start = {(const uint8_t *)text, file_peek(path, text, sizeof text)};
    NpyArray array;
    /* Bare pixels may start as a pickle does, which has only two magic bytes. */
    struct stat status;
    if (!image_is_recognised(start))
        return (stat(path, &status) == 0 && bare_has_size((size_t)status.st_size)) ||
               unread_check(start, path, UNREAD_AS_FRAMES, error);
    return read_array_header(path, start, &array, error) &&
           npy_check_is_no_pickle(&array, path, error) &&
           array_check_is_no_stack(&array, path, error) &&
           (!is_depth || check_planes(path, &array, error));
}

bool image_probe_size(const char *path, int *width, int *height)
{
    Image image = {0};
    bool ok = image_probe_pixels(path, &image);
    image_free(&image);
    if (!ok)
        return false;
    *width = image.width;
    *height = image.height;
    return true;
}
