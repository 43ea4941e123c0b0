/* PGM, PPM and NPY. */
#include "image/decode.h"
#include "image/roles.h"
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || (data[0] != 'P' && data[0] != 0x93))
        return -1;
    DecoderScratch scratch = {0};
    Image image = {0};
    Error error;
    if (image_decode(&scratch, (ByteView){data, size}, "input", &image, &error) &&
        (size % 2 ? image_as_color(&image, &error) : image_as_mask(&image, 1, &error)))
        image_mirror(&image);
    image_free(&image);
    decoder_scratch_free(&scratch);
    return 0;
}
