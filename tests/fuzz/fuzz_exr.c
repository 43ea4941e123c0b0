/* EXR. The library is not instrumented, so this guides the search only through our own code. */
#include "base/cursor.h"
#include "image/decode.h"
#include "image/masks.h"
#include "image/roles.h"
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ByteView file = {data, size};
    if (!view_starts_with(file, "v/1\x01"))
        return -1;
    DecoderScratch scratch = {0};
    Image image = {0};
    Error error;
    if (image_decode(&scratch, file, "input", &image, &error))
        (void)(size % 2 ? image_as_depth(&image, false, &error) : image_as_mask(&image, 1, &error));
    image_free(&image);
    decoder_scratch_free(&scratch);
    return 0;
}
