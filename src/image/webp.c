/* WebP, lossy or lossless. libwebp decodes it, and is loaded when the first is met. */
#include "base/library.h"
#include "image/decoders.h"

#if !__has_include(<webp/decode.h>)

bool webp_decode(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error)
{
    (void)scratch, (void)file;
    return fail(error,
                "%s: this build reads no WebP; install libwebp-dev and build again, or convert it "
                "to a PNG",
                image->label);
}

#else
#include <webp/decode.h>

#include "base/cursor.h"

#define WEBP_FUNCTIONS(ROW)                                                                        \
    ROW(WebPGetFeaturesInternal) ROW(WebPDecodeRGBInto) ROW(WebPDecodeRGBAInto)
LIBRARY_DEFINE(libwebp, WEBP_SONAME, WEBP_FUNCTIONS)

bool webp_decode(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error)
{
    enum { RIFF_SIZE_AT = 4, RIFF_HEADER_SIZE = 8, FORMAT_LOSSLESS = 2 };
    (void)scratch;
    WebPBitstreamFeatures features;
    if (!library_load(&libwebp.library, image->label, error))
        return false;
    if (libwebp.WebPGetFeaturesInternal(file->data, file->size, &features,
                                        WEBP_DECODER_ABI_VERSION) != VP8_STATUS_OK)
        return image_fail_damaged(image, "WebP", "a bad header", error);
    if (features.has_animation)
        return image_fail_multiple(image, "this animated WebP", error);
    ImageShape shape = {(size_t)features.width, (size_t)features.height, features.has_alpha ? 4 : 3,
                        SAMPLE_U8};
    if (!image_allocate(image, shape, error))
        return false;
    __typeof__(WebPDecodeRGBInto) *decode_into =
        features.has_alpha ? libwebp.WebPDecodeRGBAInto : libwebp.WebPDecodeRGBInto;
    if (!decode_into(file->data, file->size, image->pixels.data, image->pixels.size,
                     image->width * image->channels))
        return image_fail_damaged(image, "WebP", "bad or short data", error);
    image->has_lossy_color = features.format != FORMAT_LOSSLESS;
    image->encoded_size =
        (size_t)RIFF_HEADER_SIZE + cursor_u32(&(Cursor){.bytes = *file, .at = RIFF_SIZE_AT});
    return !features.has_alpha || image_drop_alpha(image, error);
}

#endif
