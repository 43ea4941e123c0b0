#include "image/decode.h"

#include <libdeflate.h>
#include <string.h>

static const struct {
    const char *magic;
    ImageFormat format;
    Decoder *decode;
} decoders[] = {
    {"\x89PNG", IMAGE_PNG, png_decode},   {"\xFF\xD8", IMAGE_JPEG, jpeg_decode},
    {"P2", IMAGE_PNM, pnm_decode},        {"P3", IMAGE_PNM, pnm_decode},
    {"P5", IMAGE_PNM, pnm_decode},        {"P6", IMAGE_PNM, pnm_decode},
    {"II", IMAGE_TIFF, tiff_decode},      {"MM", IMAGE_TIFF, tiff_decode},
    {"\x93NUMPY", IMAGE_NPY, npy_decode},
};

bool image_decode(DecoderScratch *scratch, ByteView file, const char *label, Image *image,
                  Error *error)
{
    *image = (Image){.label = label, .pixels = image->pixels};
    if (file.size == 0)
        return fail(error, "%s: the file is empty; copy or export it again", label);
    for (size_t i = 0; i < COUNT_OF(decoders); i++) {
        size_t length = strlen(decoders[i].magic);
        if (file.size >= length && memcmp(file.data, decoders[i].magic, length) == 0) {
            image->format = decoders[i].format;
            return decoders[i].decode(scratch, &file, image, error);
        }
    }
    return fail(error, "%s: not a PNG, JPEG, TIFF, PGM, PPM or NPY image; convert it to one",
                label);
}

void decoder_scratch_free(DecoderScratch *scratch)
{
    bytes_free(&scratch->work);
    libdeflate_free_decompressor(scratch->inflater);
    scratch->inflater = NULL;
}
