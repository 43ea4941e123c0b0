#include "image/decode.h"

#include <ctype.h>
#include <libdeflate.h>

#include "base/cursor.h"
#include "base/unread.h"
#include "image/bare.h"
#include "image/roles.h"
#include "text/roles.h"

typedef struct {
    const char *magic;
    ImageFormat format;
    Decoder *decode;
    bool (*confirms)(ByteView file); /* NULL, or a test for what the magic leaves open */
} FormatRow;

static bool is_webp(ByteView file)
{
    return file.size >= 12 && memcmp(file.data + 8, "WEBP", 4) == 0;
}

static const FormatRow decoders[] = {
    {"\x89PNG", IMAGE_PNG, png_decode, NULL},   {"\xFF\xD8", IMAGE_JPEG, jpeg_decode, NULL},
    {"P1", IMAGE_PNM, pnm_decode, NULL},        {"P4", IMAGE_PNM, pnm_decode, NULL},
    {"P2", IMAGE_PNM, pnm_decode, NULL},        {"P3", IMAGE_PNM, pnm_decode, NULL},
    {"P5", IMAGE_PNM, pnm_decode, NULL},        {"P6", IMAGE_PNM, pnm_decode, NULL},
    {"Pf", IMAGE_PFM, pfm_decode, NULL},        {"PF", IMAGE_PFM, pfm_decode, NULL},
    {"II", IMAGE_TIFF, tiff_decode, NULL},      {"MM", IMAGE_TIFF, tiff_decode, NULL},
    {"\x93NUMPY", IMAGE_NPY, npy_decode, NULL}, {"PK", IMAGE_NPY, npz_decode, unread_is_npz},
    {"v/1\x01", IMAGE_EXR, exr_decode, NULL},   {"BM", IMAGE_BMP, bmp_decode, NULL},
    {"RIFF", IMAGE_WEBP, webp_decode, is_webp},
};

static const FormatRow *row_for(ByteView file)
{
    for (const FormatRow *row = decoders; row < decoders + COUNT_OF(decoders); row++)
        if (view_starts_with(file, row->magic) && (!row->confirms || row->confirms(file)))
            return row;
    return NULL;
}

bool image_is_recognised(ByteView start)
{
    return row_for(start) != NULL;
}

/* Detects files that were joined with cat. A little padding may lie between them. */
static bool is_followed_by_image(ByteView file, size_t end)
{
    enum { PADDING_MAX = 16 };
    size_t at = end;
    while (at < file.size && at < end + PADDING_MAX &&
           (file.data[at] == 0 || isspace(file.data[at])))
        at++;
    return end > 0 && at < file.size && row_for((ByteView){file.data + at, file.size - at});
}

bool image_decode(DecoderScratch *scratch, ByteView file, const char *label, Image *image,
                  Error *error)
{
    image_start(image, label, IMAGE_RAW);
    if (file.size == 0)
        return fail(error, "%s: the file is empty; copy or export it again", label);
    const FormatRow *row = row_for(file);
    if (view_starts_with(file, "ply\n") || view_starts_with(file, "ply\r"))
        return fail(error, "%s: this is a saved cloud, and no image; name its file by itself",
                    label);
    if (!row)
        return unread_check(file, label, UNREAD_AS_FRAMES, error) &&
               fail(
                   error,
                   "%s: not a PNG, JPEG, WebP, TIFF, BMP, PBM, PGM, PPM, PFM, NPY, NPZ, EXR or CSV "
                   "image; convert it to one",
                   label);
    image->format = row->format;
    if (!row->decode(scratch, &file, image, error))
        return false;
    image->repeats_depth = image_seems_to_repeat_depth(image);
    return !is_followed_by_image(file, image->encoded_size) ||
           image_fail_multiple(image, "this file", error);
}

/* Bare pixels may start with a format's magic bytes by chance, so try them after a failure. */
bool image_decode_file(DecoderScratch *scratch, ByteView file, const char *label, Image *image,
                       Error *error)
{
    if (!row_for(file) && (csv_is_table(file) || (file.size && words_match_suffix(label, "csv")))) {
        image_start(image, label, IMAGE_CSV);
        return csv_decode(scratch, &file, image, error);
    }
    if (image_decode(scratch, file, label, image, error))
        return true;
    bool is_called_bare = name_has_role(label, AS_SUFFIX, NAMED_BARE_PIXELS);
    bool fits = bare_has_size(file.size) && !name_has_role(label, AS_SUFFIX, NAMED_IMAGE);
    bool is_bare = image_is_recognised(file) ? is_called_bare && fits : is_called_bare || fits;
    return is_bare && error->kind == ERROR_INPUT && bare_decode(file, label, image, error);
}

void decoder_scratch_free(DecoderScratch *scratch)
{
    bytes_free(&scratch->file);
    bytes_free(&scratch->work);
    libdeflate_free_decompressor(scratch->inflater);
    scratch->inflater = NULL;
}
