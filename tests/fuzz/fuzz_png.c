/*
 * Whatever the fast PNG path accepts, libpng must accept with the same pixels. An input is a
 * width, a height, a choice and the filtered rows; it is wrapped here so that checksums hold.
 */
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "image/decode.h"
#include "input.h"

enum { CHOICE_RGB = 1, CHOICE_RAW_STREAM = 2, CHOICE_RAW_FILE = 4, CHOICE_SPLIT = 8, LEAD = 3 };
enum { CHOICE_BYTES = 16 }; /* 8-bit grey, or with CHOICE_RGB a palette */

static void append(Bytes *file, const void *data, size_t size)
{
    Error error;
    if (!bytes_reserve(file, file->size + size, &error))
        abort();
    if (size > 0)
        memcpy(file->data + file->size, data, size);
    file->size += size;
}

static void append_chunk(Bytes *file, const char *kind, const uint8_t *data, size_t size)
{
    uint32_t word = __builtin_bswap32((uint32_t)size);
    append(file, &word, 4);
    append(file, kind, 4);
    append(file, data, size);
    word = __builtin_bswap32(libdeflate_crc32(0, file->data + file->size - size - 4, size + 4));
    append(file, &word, 4);
}

static void wrap(const uint8_t *data, size_t size, Bytes *file)
{
    static struct libdeflate_compressor *deflater;
    static uint8_t packed[1 << 15];
    deflater = deflater ? deflater : libdeflate_alloc_compressor(1);
    uint8_t choice = data[2], bits = choice & (CHOICE_RGB | CHOICE_BYTES) ? 8 : 16;
    uint8_t color = !(choice & CHOICE_RGB) ? 0 : choice & CHOICE_BYTES ? 3 : 2;
    const uint8_t header[13] = {0, 0, 0, data[0], 0, 0, 0, data[1], bits, color};
    const uint8_t *stream = data + LEAD;
    size -= LEAD;
    if (!(choice & (CHOICE_RAW_STREAM | CHOICE_RAW_FILE))) {
        size = libdeflate_zlib_compress(deflater, stream, size, packed, sizeof packed);
        stream = packed;
    }
    append(file, "\x89PNG\r\n\x1a\n", 8);
    append_chunk(file, "IHDR", header, sizeof header);
    if (choice & CHOICE_RAW_FILE) {
        append(file, stream, size);
        return;
    }
    if (color == 3)
        append_chunk(file, "PLTE", data, LEAD);
    size_t first = choice & CHOICE_SPLIT ? size / 2 : 0;
    if (first)
        append_chunk(file, "IDAT", stream, first);
    append_chunk(file, "IDAT", stream + first, size - first);
    append_chunk(file, "IEND", NULL, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < LEAD)
        return -1;
    DecoderScratch scratch = {0};
    Bytes file = {0};
    Image fast = {.label = "input"}, general = {.label = "input"};
    Error error;
    wrap(data, size, &file);
    ByteView png = bytes_view(&file);
    if (png_decode_fast(&scratch, &png, &fast) &&
        (!png_decode_general(&png, &general, &error) || fast.pixels.size != general.pixels.size ||
         memcmp(fast.pixels.data, general.pixels.data, fast.pixels.size) != 0 ||
         fast.white != general.white ||
         memcmp(fast.palette, general.palette, sizeof fast.palette) != 0))
        abort();
    image_free(&fast);
    image_free(&general);
    bytes_free(&file);
    decoder_scratch_free(&scratch);
    return 0;
}
